"""Time the model proxy beside direct calls to the same scripted provider.

    python -m benchmarks.proxy [--conversations 5] [--steps 60] [--streams 200] [--seconds 20]

A tool loop's requests go in turn to the provider and through the hub, on connections that are kept
alive. Then many streams stay open at once, while the panel is timed: through the panel's own
process, and through a second web process.
"""

import inspect
import os
import time
import urllib.request
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException, HTTPResponse
from multiprocessing import get_context
from urllib.parse import urlsplit

from benchmarks import harness, provider

MEMORIES = 200
SYSTEM_SIZE, RESULT_SIZE = 45_000, 5000  # characters; Claude Code and Codex start at about 45,000
THINKING = 0.02  # seconds between a reply and the next request, as a fast tool takes
SOURCE = inspect.getsource(inspect)  # text with code's share of quotes and line ends
PAGES = ("", "library", "review")


class Line:
    """A connection to a base URL."""

    def __init__(self, url: str, key: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
        self._base, self._key = urlsplit(url).path, key
        self._connection.connect()

    def post(self, protocol: str, body: bytes, headers: dict[str, str]) -> HTTPResponse:
        headers |= {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        self._connection.request("POST", self._base + provider.PATHS[protocol], body, headers)
        return self._connection.getresponse()

    def first_byte(self, protocol: str, body: bytes, call: str, session: str) -> tuple[float, str]:
        """Milliseconds until the body's first byte, and what the proxy says that it did."""
        time.sleep(THINKING)
        start = time.perf_counter()
        response = self.post(protocol, body, {provider.CALL: call, "X-Hub-Session": session})
        first = response.read(1)
        took = (time.perf_counter() - start) * 1000
        assert first + response.read() == b"".join(provider.stream(protocol, call, 0))
        return took, response.getheader("x-hub-memory", "")


def question(number: int) -> harness.Json:
    return {"role": "user", "content": f"Which port does service {number % MEMORIES} listen on?"}


def tool_loops(upstream: str, proxy: str, key: str, conversations: int, steps: int) -> None:
    times: defaultdict[tuple[str, str], list[tuple[float, float, int]]] = defaultdict(list)
    for protocol in provider.PATHS:
        for number in range(-1, conversations):  # the first warms up
            direct, through = Line(upstream, key), Line(proxy, key)
            history, session = [question(number)], f"{protocol}-{number}"
            for step in range(steps + 1):
                call = f"call_{session}_{step}"
                body = provider.request(protocol, SOURCE[:SYSTEM_SIZE], history)
                alone, _nothing = direct.first_byte(protocol, body, call, session)
                took, did = through.first_byte(protocol, body, call, session)
                assert did == ("replayed" if step else "recalled"), did
                if number >= 0:
                    times[protocol, "tool loop" if step else "a prompt, with recall"].append(
                        (alone, took, len(body))
                    )
                start = step * RESULT_SIZE % (len(SOURCE) - RESULT_SIZE)
                history.append(provider.assistant(protocol, call))
                history.append(provider.result(protocol, call, SOURCE[start:][:RESULT_SIZE]))
    rows = []
    for (protocol, case), taken in times.items():
        alone_times, through_times, sizes = zip(*taken, strict=True)
        medians = [harness.spread(one)[0] for one in (alone_times, through_times)]
        added = harness.spread([took - alone for alone, took, _size in taken])
        size = round(harness.spread(sizes)[0] / 1000)
        rows.append([f"{protocol}, {case}", len(taken), size, *medians, *added])
    header = ["Request", "Calls", "Median KB", "Direct p50 ms", "Proxy p50 ms"]
    harness.print_table([*header, "Added p50 ms", "Added p95 ms"], rows)


def _listen(url: str, key: str, number: int, seconds: int) -> tuple[float, float] | None:
    """When its first and last bytes came. None unless every byte did."""
    protocol = list(provider.PATHS)[number % len(provider.PATHS)]
    body = provider.request(protocol, SOURCE[:SYSTEM_SIZE], [question(number)])
    headers = {provider.SECONDS: str(seconds), "X-Hub-Session": f"{urlsplit(url).port}-{number}"}
    try:
        response = Line(url, key).post(protocol, body, headers)
        first, opened = response.read(1), time.time()
        whole = first + response.read()
    except (OSError, HTTPException):
        return None
    sent = b"".join(provider.stream(protocol, "", seconds * provider.EVENTS_A_SECOND))
    return (opened, time.time()) if whole == sent else None


def _listen_to_all(url: str, key: str, count: int, seconds: int) -> list[tuple[float, float]]:
    with ThreadPoolExecutor(count) as threads:
        spans = threads.map(lambda number: _listen(url, key, number, seconds), range(count))
        return [span for span in spans if span]


def _browse(browser: urllib.request.OpenerDirector, panel: str) -> list[tuple[float, float]]:
    """When each page was asked for, and its milliseconds."""
    times = []
    for page in PAGES:
        time.sleep(0.05)
        start = time.time()
        with browser.open(panel + page) as response:
            response.read()
        times.append((start, (time.time() - start) * 1000))
    return times


def open_streams(
    urls: dict[str, str], key: str, link: str, panel: str, count: int, seconds: int
) -> None:
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    browser = urllib.request.build_opener(*handlers)
    browser.open(link).close()
    idle = [took for _round in range(30) for _at, took in _browse(browser, panel)][len(PAGES) :]
    rows: list[list[object]] = [["None", "", "", *harness.spread(idle), max(idle)]]
    for name, url in urls.items():
        times = []
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            listening = process.submit(_listen_to_all, url, key, count, seconds)
            while not listening.done():
                times += _browse(browser, panel)
        opened, ended = zip(*listening.result(), strict=True)
        all_open = [took for at, took in times if max(opened) <= at <= min(ended)]
        assert all_open, "the streams were never all open at once: raise --seconds"
        slowest = max(took for _at, took in times)
        row = [name, f"{len(opened)} of {count}", max(opened) - min(opened)]
        rows.append([*row, *harness.spread(all_open), slowest])
    header = ["Streams", "Arrived whole", "Seconds to open all", "Page p50 ms", "Page p95 ms"]
    harness.print_table([*header, "Slowest page, opening and ending too"], rows)


def main() -> None:
    parser = harness.parser(__doc__)
    for name, default in {"conversations": 5, "steps": 60, "streams": 200, "seconds": 20}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    with provider.running() as upstream, harness.opened(args.home) as environment:
        from hub.operator.people import sign_in_link

        for name in ("OPENAI", "ANTHROPIC"):
            environment |= {f"HUB_PROXY_{name}_URL": upstream, f"HUB_PROXY_{name}_KEY": "scripted"}
        with harness.running(environment) as hub:
            team, proxy = f"proxy-{int(time.time())}", f"{hub.url}/proxy/v1"
            _person, key = harness.new_keys(team, "Builder")
            client = harness.Client(hub, key)
            for number in range(MEMORIES):
                text = f"Service {number} listens on port {7000 + number}."
                client.call("/memories", {"text": text})
            client.settle()
            tool_loops(upstream, proxy, key, args.conversations, args.steps)
            link = sign_in_link(harness.admin_of(team).membership, hub.url)
            beside = {**environment, **os.environ, "HUB_LOG_LEVEL": "warning"}  # on its database
            with harness.running(beside, "web") as second:
                urls = {"Direct": upstream, "Through the proxy": proxy}
                urls["Through a second web process"] = f"{second.url}/proxy/v1"
                open_streams(urls, key, link, f"{hub.url}/t/{team}/", args.streams, args.seconds)
            print(harness.hardware())


if __name__ == "__main__":
    main()
