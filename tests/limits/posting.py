import asyncio

from hub.asgi import application


def post_chunks(path, chunks, declared, *headers):
    """The status and body of a request to the real app, and how many chunks it left."""
    headers = [(b"host", b"localhost"), *headers]
    if declared:
        headers.append((b"content-length", str(sum(chunks)).encode()))
    scope = {"type": "http", "method": "POST", "path": path, "headers": headers}
    left, sent = list(chunks), []

    async def receive():
        if not left:
            await asyncio.Future()  # the client waits for the answer
        return {"type": "http.request", "body": bytes(left.pop(0)), "more_body": bool(left)}

    async def send(message):
        sent.append(message)

    asyncio.run(application(scope, receive, send))
    start, body = sent
    return start["status"], body["body"], len(left)
