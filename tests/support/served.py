"""The app on a free port of the loopback, and people to use it."""

import threading
from contextlib import ExitStack, contextmanager

import httpx

from fewmark.accounts import credentials, users
from fewmark.web import server
from fewmark.web.app import create
from fewmark.web.guards import COOKIE


class Site:
    def __init__(self, client, url, closing):
        self.client, self.url, self._closing = client, url, closing

    def secret(self, name, kind, role="marker"):
        """The account is made if there is none."""
        with self.client.connection.transaction() as session:
            user = users.named(session, name) or users.create(session, name, role)
            return credentials.issue(session, user, kind)

    def http(self, name=None, role="marker"):
        """An HTTP client with that account's token or, with no name, a stranger's."""
        headers = {"Authorization": f"Bearer {self.secret(name, 'token', role)}"} if name else {}
        made = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        return self._closing.enter_context(made)

    def cookie(self, name, role="marker"):
        return {"name": COOKIE, "value": self.secret(name, "session", role), "url": self.url}


@contextmanager
def serving(client, **options):
    with server.listen("127.0.0.1", 0) as listening, ExitStack() as closing:
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        running = server.configured(create(client, **options))
        thread = threading.Thread(target=running.run, args=[[listening]])
        thread.start()
        try:
            yield Site(client, url, closing)
        finally:
            running.should_exit = True
            thread.join()
