"""An SMTP server that keeps what it is given."""

import email
import email.policy
import re
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer

from tests.servers import in_background


class _Handler(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 Ready\r\n")
        recipients = []
        for line in self.rfile:
            verb, reply = line[:4].upper(), b"250 Yes"
            if verb == b"RCPT":
                recipients += re.findall("<(.*)>", line.decode())
                reply = b"451 Later" if self.server.busy else reply
            elif verb == b"DATA":
                self.wfile.write(b"354 Go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                message = email.message_from_bytes(data, policy=email.policy.default)
                message.recipients = recipients
                self.server.messages.append(message)
            elif verb == b"QUIT":
                reply = b"221 Bye"
            self.wfile.write(reply + b"\r\n")


def link_in(message):
    return re.search(r"https?://\S+", message.get_content())[0]


@contextmanager
def mail_server():
    with in_background(ThreadingTCPServer(("127.0.0.1", 0), _Handler)) as server:
        server.daemon_threads = True
        server.messages, server.busy, server.port = [], False, server.server_address[1]
        yield server
