"""An OpenID provider that signs real tokens for whom a test names, and checks its client."""

import base64
import hashlib
import json
import secrets
import time
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.servers import in_background

CLIENT_ID, SECRET = "the-hub", "secret-of-the-hub"


@cache
def signing_key(name="own"):
    return rsa.generate_private_key(65537, 2048)


class Provider:
    def __init__(self, url):
        self.url = url
        self.reset()

    def reset(self):
        self.person = {"sub": "1001", "preferred_username": "nora"}
        # What a test lays over the right answers. `answers` replaces one whole, by its path.
        self.token, self.profile, self.discovery, self.answers = {}, {}, {}, {}
        self.refusal = None
        self.key, self.algorithm = signing_key(), "RS256"
        self._asked = {}

    @property
    def settings(self):
        return {
            "HUB_OIDC_ISSUER": self.url,
            "HUB_OIDC_CLIENT_ID": CLIENT_ID,
            "HUB_OIDC_CLIENT_SECRET": SECRET,
            "HUB_OIDC_NAME": "Harbor ID",
        }

    def authorize(self, url):
        """Where the browser is sent back to."""
        asked = dict(parse_qsl(urlsplit(url).query))
        assert (asked["client_id"], asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        assert "openid" in asked["scope"].split()
        code = secrets.token_urlsafe()
        self._asked[code] = asked
        answer = (self.refusal or {"code": code}) | {"state": asked["state"]}
        return f"{asked['redirect_uri']}?{urlencode(answer)}"

    def exchange(self, form):
        asked = self._asked.pop(form["code"], None)
        proof = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        if (form.get("client_id"), form.get("client_secret")) != (CLIENT_ID, SECRET):
            return 401, {"error": "invalid_client"}
        if not asked or (asked["redirect_uri"], asked["code_challenge"]) != (
            form["redirect_uri"],
            base64.urlsafe_b64encode(proof).decode().rstrip("="),
        ):
            return 400, {"error": "invalid_grant"}
        now = int(time.time())
        claims = {
            "iss": self.url,
            "aud": CLIENT_ID,
            "iat": now,
            "exp": now + 300,
            "jti": form["code"],
        }
        claims |= {"sub": self.person["sub"], "nonce": asked["nonce"]} | self.token
        token = jwt.encode(claims, self.key, self.algorithm, {"kid": "one"})
        return 200, {"access_token": "opens-the-profile", "token_type": "Bearer", "id_token": token}

    def describe(self, path):
        if path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key().public_key(), as_dict=True)
            return {"keys": [key | {"kid": "one", "alg": "RS256"}]}
        if path == "/profile":
            return self.person | self.profile
        paths = {"authorization_endpoint": "/authorize", "token_endpoint": "/token"}
        paths |= {"jwks_uri": "/keys", "userinfo_endpoint": "/profile", "issuer": ""}
        return {name: self.url + path for name, path in paths.items()} | self.discovery


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server.provider
        if self.path.startswith("/authorize"):
            link = provider.authorize(self.path).replace("&", "&amp;")
            self.answer(200, f'<link rel="icon" href="data:,"><a href="{link}">Allow</a>')
        else:
            self.answer(200, provider.describe(self.path))

    def do_POST(self):
        form = parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.answer(*self.server.provider.exchange(dict(form)))

    def answer(self, status, body):
        status, body = self.server.provider.answers.get(self.path, (status, body))
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header(
            "Content-Type", "text/html" if isinstance(body, str) else "application/json"
        )
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


@contextmanager
def scripted_provider():
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), _Handler)) as server:
        server.provider = Provider(f"http://127.0.0.1:{server.server_port}")
        yield server.provider
