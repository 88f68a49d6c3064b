import random
import string

import pytest

from hub.text.secrets import mask

# Made up here, and joined at run time so that no scanner takes this file for a leak.


def noise(length: int, alphabet: str = string.ascii_letters + string.digits) -> str:
    return "".join(random.Random(length).choices(alphabet, k=length))


JWT = ".".join(["ey" + "J" + noise(30), "ey" + "J" + noise(50), noise(43)])
AWS_ID = "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")
AWS_SECRET = noise(20) + "/" + noise(19)
TOKENS = [
    *(("github-token", f"gh{letter}_" + noise(36)) for letter in "pousr"),
    ("github-token", "github_" + "pat_" + noise(22) + "_" + noise(59)),
    ("gitlab-token", "gl" + "pat-" + noise(9) + "-" + noise(10)),
    ("openai-key", "sk" + "-" + noise(48)),
    ("openai-key", "sk" + "-proj-" + noise(40) + "_-" + noise(60)),
    ("anthropic-key", "sk" + "-ant-api03-" + noise(93) + "AA"),
    ("google-key", "AI" + "za" + noise(35)),
    ("huggingface-token", "hf" + "_" + noise(34, string.ascii_letters)),
    ("aws-key-id", AWS_ID),
    ("slack-token", "xo" + "xb-1234567890-1234567890123-" + noise(24)),
    ("stripe-key", "sk" + "_live_" + noise(24)),
    ("stripe-key", "wh" + "sec_" + noise(32)),
    ("npm-token", "np" + "m_" + noise(36)),
    ("pypi-token", "py" + "pi-Ag" + noise(90)),
    ("jwt", JWT),
    ("hub-key", "mh" + "k_-" + noise(41) + "_"),
]
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
KEY_LINES = [noise(64), noise(62) + "+/", noise(6) + "=="]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize(
    "frame",
    [
        "{}",
        "token is {}.",
        "密钥是{}请保管",
        'API_KEY="{}"',
        "first\\n{}\\nlast",
        "İ ({})",
        "a%3D{}",
    ],
)
def test_a_token_is_masked_wherever_it_stands(kind, token, frame):
    assert mask(frame.format(token)) == frame.format(f"[masked:{kind}]")


@pytest.mark.parametrize(
    ("frame", "secret", "kind"),
    [
        ("postgres://app:{}@db.internal:5432/app", "s3cr3t", "password"),
        ("redis://:{}@cache", "p@ss:word", "password"),
        ("连接amqp://guest:{}@mq即可", "swordfish", "password"),
        ("-H 'Authorization: Bearer {}'", noise(24), "token"),
        ('"authorization": "Basic {}"', "dXNlcjpwYXNz" + "d29yZA==", "token"),
        ("send Bearer {}.", noise(30), "token"),
        ('password = "{}"', "hunter2", "password"),
        ('İİ password: str = "{}"', "Tr0ub4dor&3", "password"),
        ('\\"password\\": \\"{}\\"', "Winter2024!", "password"),
        ("DB_PASSWORD={}\nDEBUG=1", "super_secret_123", "password"),
        ("DB_PASS={}", "correcthorsebatterystaple", "password"),
        ("Server=db;Pwd={};Database=app", "Xy7!kq92", "password"),
        ("the password is {}.", "hunter2", "password"),
        ("The password for the staging database is {}, keep it safe", "Zq8#mmp2", "password"),
        ("the password is {}", "myDogRex7", "password"),
        ("I set the password to {}", "Zq8#mmp2", "password"),
        ("**Password:** {}", "Zq8#mmp2", "password"),
        ("psql --password={} app", "Zq8#mmp2", "password"),
        ("psql --password {} app", "Zq8#mmp2", "password"),
        ("mysqldump -h db -uroot -p{} shop", "swordfish", "password"),
        ("docker login -u ci -p {} registry", "swordfish", "password"),
        ("redis-cli -n 2 -a '{}' ping", "swordfish", "password"),
        ("keytool -list -storepass {}", "swordfish", "password"),
        ("echo {} | docker login --password-stdin", "swordfish", "password"),
        ("vault login {}", "hvs." + noise(40), "vault-token"),
        ("数据库密码是{}，别外传", "Abc12345", "password"),
        ("密码：{}", "839201", "password"),
        ("API_KEY={}", noise(32, "0123456789abcdef"), "secret"),
        ("HEROKU_API_KEY={}", "3f2b8c1e-9d4a-4b7e-8a21-" + "5c6d7e8f9a0b", "secret"),
        ("the API key is {}", noise(28), "secret"),
        ("client_secret: {}", noise(28), "secret"),
        ("SECRET_KEY = '{}'", "django-insecure-" + noise(20) + "(#$" + noise(9), "secret"),
        ("/cb?access_token={}&state=1", noise(28), "token"),
        ("aws_secret_access_key = {}", AWS_SECRET, "aws-secret-key"),
        (
            "https://hooks.slack.com/services/{}",
            "T0123ABCD/B0123ABCD/" + noise(24),
            "slack-webhook",
        ),
    ],
)
def test_only_the_value_is_masked(frame, secret, kind):
    assert mask(frame.format(secret)) == frame.format(f"[masked:{kind}]")


def test_an_aws_secret_is_known_by_the_id_before_it():
    assert mask(f"{AWS_ID},{AWS_SECRET}") == "[masked:aws-key-id],[masked:aws-secret-key]"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\n    ", " ", '\\n"\n  "', "\n> "])
def test_a_private_key_is_masked_whole(newline):
    key = newline.join([BEGIN, *KEY_LINES, END])
    assert mask(f"before {key} after") == "before [masked:private-key] after"


def test_an_encrypted_private_key_is_masked_with_its_headers():
    key = "\n".join(
        [BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A", "", *KEY_LINES, END]
    )
    assert mask(key) == "[masked:private-key]"


@pytest.mark.parametrize("rest", ["", "\nThat is all I have.", "\n\nThanks"])
def test_a_cut_off_private_key_is_masked_and_the_prose_kept(rest):
    assert mask("\n".join([BEGIN, *KEY_LINES]) + rest) == "[masked:private-key]" + rest


@pytest.mark.parametrize(
    "text",
    [
        "",
        "rotate the password monthly",
        "The password is required, and the token is short-lived.",
        "the password is SHA256-hashed; the password is argon2id",
        "密码是必填项，令牌是JWT格式",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "cache_key = '9fceb02d0ae598e95dc970b74767f19372d61af8'",
        "token: 3f2b8c1e-9d4a-4b7e-8a21-5c6d7e8f9a0b",
        "next_page_token=" + noise(30),
        "PUBLIC_KEY=" + noise(30),
        "API_KEY=YOUR_API_KEY",
        'api_key="your-api-key-1234567890"',
        "Authorization: Bearer $TOKEN",
        "Authorization: Bearer <key>",
        "Authorization: Basic authentication",
        "password: ${DB_PASSWORD_2}",
        "password: $db_password2",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        'password = os.environ["DB_PASSWORD"]',
        "password = get_password2(user)",
        "password = form.password1",
        "password=new_password2",
        "password: Optional[str] = None",
        "password: FilterOrBool = False",
        'TOKEN = "X-Amz-Access-Token"',
        "pass the token to handleAuth0Callback",
        "token = base64url_encode_v2",
        "secret_key = settings.S3_SECRET_KEY",
        "secret: prod-db-credentials-v2",
        "private_key: /etc/ssl/private/Site2024.key",
        "PWD=/home/ann/project2",
        '"password": "Enter your password"',
        "max_tokens=4096, tokenizer = 'cl100k_base'",
        "ANTHROPIC_API_KEY=sk-ant-...",
        "sk-ant-api03-your-key-goes-here",
        "xoxb-your-bot-token",
        "task-" + noise(30),
        "sk-learn-compatible-estimator-api",
        "hf_hub_download and npm_config_registry",
        "postgres://user:password@localhost/db",
        "postgres://user:${PASSWORD}@localhost/db",
        "http://localhost:8080/users/@ann",
        "http://localhost:8080?email=ann@example.com",
        "ssh://git@example.com:22/repo.git",
        "find mysql -print; mysql -u root -p shop; docker run mysql -u 1 -p3306:3306",
        'echo "$TOKEN" | docker login --password-stdin, or use the --password option',
        f"The file starts with {BEGIN} and holds one key.",
        f"{BEGIN}\n...\n{END}",
        "-----BEGIN PUBLIC KEY-----\n" + noise(64),
    ],
)
def test_what_is_no_secret_is_untouched(text):
    assert mask(text) == text


def test_a_long_chain_that_is_almost_code_is_masked():
    assert mask("password=a" + ".A_b" * 200 + "^1") == "password=[masked:password]"


def test_masking_again_changes_nothing():
    pieces = [token for _, token in TOKENS]
    pieces += ["password=", "token: ", "://a:", "@b", '"', " ", "\n", "x9!", "Bearer ", BEGIN]
    pick = random.Random(0)
    for _ in range(2_000):
        masked = mask("".join(pick.choices(pieces, k=6)))
        assert mask(masked) == masked


@pytest.mark.parametrize(
    "bait", ["eyJ-", "://a:", "key=", "password is ", "sk-", "mysql -u ", BEGIN]
)
def test_a_secret_is_found_after_a_long_run_of_near_misses(bait):
    assert mask(bait * 50_000 + " ; " + JWT).endswith(" ; [masked:jwt]")


@pytest.mark.parametrize(
    "frame",
    [
        'os.environ.get("API_KEY", "{}")',
        "os.getenv('APP_SECRET', default='{}')",
        'os.getenv("API_KEY") or "{}"',
        'process.env.API_KEY || "{}"',
        "process.env['API_KEY'] ?? '{}'",
        'ENV.fetch("API_KEY",\n  "{}")',
    ],
)
def test_the_default_of_a_variable_is_judged_by_the_variables_name(frame):
    value = noise(32, "0123456789abcdef")
    assert mask(frame.format(value)) == frame.format("[masked:secret]")
    harmless = frame.replace("API_KEY", "BUILD").replace("APP_SECRET", "BUILD").format(value)
    for text in (harmless, frame.format("your-key-here")):
        assert mask(text) == text
