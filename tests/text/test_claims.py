import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviews.claims import find_conflict

VALUES = [
    ("Deploy manifests live in {}", "deploy/live/", "deploy/prod/"),
    ("The config is in {}.", "settings.toml", "config.yaml"),
    ("Put migrations under {}", "db/migrate", "db/changes"),
    ("The API base URL is {}", "https://a.example.com/v1", "https://a.example.com/v2"),
    ("Staging uses port {}", "6543", "5432"),
    ("Service alpha-3 listens on port {}", "8003", "8004"),
    ("The staging database runs on port {} behind the bouncer", "6543", "5432"),
    ("Offer ceiling is {}", "91000", "95,000"),
    ("MAX_WORKERS={}", "4", "8"),
    ("Retry payment webhooks {}", "3 times", "five times"),
    ("Retry failed jobs {}", "3 times", "5 times"),
    ("Retry {}", "3 times", "5 times"),
    ("The request timeout is {}", "30s", "2 minutes"),
    ("Logs are retained for {}", "30 days", "90 days"),
    ("Uploads must not exceed {}", "10 MB", "20MB"),
    ("Pull requests need {} approvals", "two", "3"),
    ("The API runs {} replicas", "3", "5"),
    ("The backend requires Python {}", "3.11", "3.12"),
    ("We use Node {}", "18", "20"),
    ("Standup is at {}", "9:30", "10am"),
    ("The release date is {}", "2026-05-01", "2026-06-01"),
    ("We release on {}", "Tuesdays", "Thursdays"),
    ("The default branch is {}", "main", "master"),
    ("The message broker is {}", "Kafka", "RabbitMQ"),
    ("The production region is {}", "us-east-1", "eu-west-2"),
    ("My favourite colour is {}", "green", "blue"),
    ("Billing is owned by {}", "Ann", "Bob"),
    ("We use {} for the ledger", "Postgres", "MySQL"),
    ("Deploy from {}", "deploy/live/", "deploy/prod/"),
    ("Use {} for manifests", "deploy/live/", "deploy/prod/"),
    ("Ann prefers {}", "Vim", "Zed"),
    ("Indent with {}", "tabs", "spaces"),
    ("The cache holds {} entries.", "500", "900"),
    ("The scheduler launches {} background jobs", "4", "six"),
    ("The API allows {} requests per minute", "100", "10k"),
    ("Consumers prefetch {} messages", "twenty-five", "two hundred"),
    ("The rota has {} people", "five", "a dozen"),
    ("Lock the account after {} attempts", "3", "5"),
    ("After {}, archive the channel", "thirty days", "90 days"),
    ("缓存容纳{}记录", "五百条", "900条"),
    ("会话在{}后过期", "十五分钟", "两小时"),
    ("部署清单放在 {} 目录", "deploy/live/", "deploy/prod/"),
    ("预发环境使用端口{}", "6543", "5432"),
    ("预发环境使用 {} 端口", "6543", "5432"),
    ("支付回调重试{}", "3次", "五次"),
    ("截止日期是{}", "周五", "星期一"),
    ("我最喜欢的编辑器是 {}", "Vim", "Zed"),
    ("计费服务的负责人是{}", "张三", "李小四"),
    ("超时时间为{}", "30秒", "1分钟"),
]


@pytest.mark.parametrize(("frame", "x", "y"), VALUES)
def test_the_differing_values_are_named(frame, x, y):
    assert find_conflict(frame.format(x), frame.format(y)) == f'"{x}" against "{y}"'
    assert find_conflict(frame.format(y), frame.format(x)) == f'"{y}" against "{x}"'


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Retry 3 times", "Never retry"),
        ("Retry payment webhooks 3 times", "Never retry payment webhooks"),
        ("Retry failed webhooks up to 3 times", "Do not retry failed webhooks"),
        ("Webhooks are retried 3 times with backoff", "Never retry webhooks"),
        ("Always squash commits", "Don't squash commits because we lose history"),
        ("We use Redis", "We no longer use Redis"),
        ("Caching is enabled in staging", "Caching is disabled in staging"),
        ("Force pushes are allowed", "Force pushes are forbidden"),
        ("Use pnpm, not npm", "Use npm instead of pnpm"),
        ("My favourite editor is Vim", "My current favourite editor is Zed"),
        ("Deadline is Friday", "The deadline is Monday"),
        ("Deadline is Friday", "The deadline changed to next Monday"),
        ("Staging uses port 6543", "The staging port is 5432"),
        (
            "Deploy manifests live in `deploy/live/`",
            "Deployment manifests are now in deploy/prod/.",
        ),
        ("Pull requests need 2 approvals.", "Pull requests need one approval."),
        (
            "Pull requests need 2 approvals before merging",
            "Pull requests require a single approval",
        ),
        ("The staging database is on port 5432.", "Staging database runs on port 6543."),
        ("Keep audit logs for 30 days", "Audit logs are retained for 90 days"),
        (
            "Deploy from deploy/live/ when releasing the billing service.",
            "When releasing the billing service, deploy from deploy/prod/.",
        ),
        ("In staging, the timeout is 5s", "The staging timeout is 10s"),
        ("If the build is red, never merge", "Merge if the build is red"),
        ("The upload limit is 10 MB", "The limit for uploads is 25 MB"),
        ("The cache holds 500 entries and evicts the oldest", "Note: the cache has 900 entries"),
        ("The cache holds 500 entries to avoid swapping", "The cache usually holds 900 entries"),
        ("The cache holds 500 entries, which is plenty", "The cache holds about 900 entries now"),
        ("Ann tuned it. The cache holds 500 entries. Ask her.", "The cache holds 900 entries."),
        ("The cache holds 500 entries. Ask Ann.", "The cache holds 900 entries; it is an LRU."),
        ("Billing is in Go. It listens on port 81.", "Billing is in Go. It listens on port 82."),
        ("Squash commits. It keeps history short.", "Never squash commits."),
        ("Passwords must have at least 12 characters", "Passwords need at least 16 characters"),
        ("上线前，压测3次", "上线前压测五次"),
        ("网关监听8080端口。配置由小王维护。", "网关的端口是9090"),
        ("支付回调重试 3 次", "不要重试支付回调"),
        ("重试三次", "永远不要重试"),
        ("我最喜欢的编辑器是Vim", "我现在最喜欢的编辑器是Zed"),
        ("周五可以部署", "周五不可以部署"),
    ],
)
def test_a_conflict_is_found_in_either_order(a, b):
    assert find_conflict(a, b)
    assert find_conflict(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("", "Never"),
        # The same thing in other words
        ("Staging uses port 6543", "The staging port is 6543"),
        ("The timeout is 60 seconds", "The timeout is 1 minute"),
        ("Retry twice", "Retry 2 times"),
        ("Standup is at 9am", "Standup is at 09:00"),
        ("Manifests live in ./deploy/live", "Manifests live in deploy/live/"),
        ("The database is Postgres", "The database is PostgreSQL"),
        ("Never deploy on Fridays", "Do not deploy on Friday"),
        ("Caching is disabled", "Caching is not enabled"),
        ("Use pnpm, not npm", "Never use npm"),
        ("Don't use npm, use pnpm", "Use pnpm, not npm"),
        ("Never merge without review", "Always merge with review"),
        ("截止日期是周五", "截止日期是星期五"),
        ("The cache holds 2,500 entries", "The cache has two thousand five hundred entries"),
        ("The cache holds 10k entries", "The cache holds 10000 entries"),
        ("缓存容纳三百二十条记录", "缓存容纳320条记录"),
        ("Use tabs. Never use tabs.", "Use tabs. Never use tabs."),
        # More detail
        ("We release on Tuesdays and Thursdays", "We release on Thursdays"),
        ("Pull requests need 2 approvals", "Pull requests need one approval from security"),
        ("The timeout is 30s", "The timeout is 5 minutes for exports"),
        ("The timeout is 30s. This applies to exports.", "The timeout is 10s"),
        ("Never deploy on Fridays, but hotfixes are fine", "Deploy hotfixes on Fridays"),
        ("The queue holds at least 5 jobs", "The queue holds up to 50 jobs"),
        ("The cache holds 500 entries?", "The cache holds 900 entries"),
        ("We use Python 3.11", "We use Python 3.11.4"),
        ("Manifests live in deploy/", "Manifests live in deploy/prod/"),
        ("Retry webhooks", "Retry webhooks 3 times"),
        ("Retry 3 times", "Never retry more than 3 times"),
        ("Retry webhooks 3 times", "Never retry payment webhooks"),
        ("The deadline is Friday", "The deadline is 2026-05-01"),
        # Other subjects
        ("If CI fails, stop. Do not merge.", "Merge."),
        ("The cache holds 500 entries", "The session cache holds 900 entries"),
        ("The users table holds 500 rows", "The teams table holds 900 rows"),
        ("Backups run for 2 hours", "Backups are kept for 30 days"),
        ("Backups run every 6 hours", "Backups are kept for 30 days"),
        ("The indexer needs 2 GB", "The indexer has 8 GB"),
        ("The store timeout is 5s", "The timeout is 10s"),
        ("The gateway calls auth 3 times", "Auth calls the gateway 5 times"),
        ("Sync from Oslo to Paris every 5 minutes", "Sync from Paris to Oslo every 9 minutes"),
        ("We allow 10 users per team", "We allow 3 teams per user"),
        ("Connect on port 81 via the proxy", "Connect on port 82 via the tunnel"),
        ("Before a deploy, wait 5 minutes", "Wait 10 minutes after a deploy"),
        ("We set up staging. The pool has 5 workers.", "The pool has 9 workers."),
        ("Billing is in Go. The port is 81.", "Search is in Go. The port is 82."),
        ("Billing:\nThe port is 81", "Search:\nThe port is 82"),
        ("The port is 81. That is for billing.", "The port is 82. That is for search."),
        ("Service alpha-3 listens on port 8003", "Service alpha-4 listens on port 8004"),
        ("Service alpha-3 listens on port 8000", "Service alpha-4 listens on port 8000"),
        ("Service A listens on port 8003", "Service B listens on port 8004"),
        ("Staging uses port 6543", "Production uses port 5432"),
        ("User A is CTO at Acme", "User A administers the Acme source-control organisation"),
        ("Staging never reads production", "Production reads staging"),
        ("Never deploy to production", "Deploy from production"),
        ("预发环境使用端口6543", "生产环境使用端口5432"),
    ],
)
def test_statements_that_agree_or_differ_in_subject_do_not_conflict(a, b):
    assert find_conflict(a, b) is None
    assert find_conflict(b, a) is None


@pytest.mark.parametrize(
    "frame",
    [
        "Note {}: the cache is warmed at start",
        "Ticket {} was fixed by Ann",
        "Ann fixed ticket {}",
        "Memory number {}",
        "Fact {}",
        "Concurrent write {}",
        "This is memory {}",
        "This is note {} about the deploy process",
        "The team uses convention {}",
        "We use widget {} for the dashboard",
        "Worker {} handles emails",
        "Port {} is reserved",
        "The service on port {} handles billing",
        "The build took {} minutes",
        "The firewall allows port {}",
        "Never use port {}",
        "Tests for src/m{}.py use mocks",
        "There is a bug in src/m{}.py",
        "Refactor the parser in src/m{}.py",
        "Release 1.{} needs a migration",
        "Runbook for release 1.{}",
        "The job is tracked in PAY-{}",
        "Cache {} holds sessions",
        "The payments node {} handles refunds",
        "The Jenkins agent {} builds images",
        "Retry on 5{} errors",
        "Ann audits 20{} invoices",
        "Jobs with {} GPUs go first",
        "Teams of {} people get a room",
        "For Python 3.{}, use uv",
        "The import skipped {} rows",
        "We spent {} hours on it",
        "The host supports {} GB disks",
        "Note {}. The cache holds 500 entries.",
        "第{}条记录",
        "这是第 {} 条记忆",
        "工单{}由张三修复",
        "服务{}使用端口8000",
    ],
)
def test_a_numbered_series_does_not_conflict(frame):
    assert find_conflict(frame.format(11), frame.format(12)) is None


@pytest.mark.parametrize(
    ("frame", "x", "y"),
    [
        ("We use {}", "Redis", "Postgres"),
        ("We use {}", "MySQL", "Postgres"),
        ("The API is {}", "REST", "HTTPS"),
        ("Ann is {}", "CTO", "Canadian"),
        ("The API is {}", "fast", "stateless"),
        ("The default branch is {}", "main", "protected"),
        ("The default branch is {}", "main", "read-only"),
        ("Never deploy on {}", "Fridays", "Sundays"),
        ("The driver supports {}", "MySQL", "Postgres"),
        ("Back up {} nightly", "MySQL", "Postgres"),
        ("{} is on call", "Ann", "Bob"),
        ("Always run {} before pushing", "`make lint`", "`make test`"),
        ("我们使用 {}", "Redis", "Postgres"),
    ],
)
def test_values_that_can_both_hold_do_not_conflict(frame, x, y):
    assert find_conflict(frame.format(x), frame.format(y)) is None


@pytest.mark.parametrize(
    "piece", ["a", "1", "one ", "十", "a.", "`", " ", "if a, ", "时，", "/", "The port is {}. "]
)
def test_long_repetitive_texts_take_little_time(piece):
    a, b = ("".join(piece.format(n + k) for n in range(2_000))[:2_000] for k in (0, 5_000))
    started = time.process_time()
    find_conflict(a, b)
    assert time.process_time() - started < 0.25


def test_threads_get_the_same_answers():
    pairs = [(frame.format(x), frame.format(y)) for frame, x, y in VALUES] * 20
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda pair: find_conflict(*pair), pairs))
    assert answers == [f'"{x}" against "{y}"' for _, x, y in VALUES] * 20
