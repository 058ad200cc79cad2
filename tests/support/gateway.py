"""A gateway in the test's own loop, and visitors who use it as a browser would."""

import base64
import hmac
import time

import httpx2
import lxml.html

from gillie.hosted.gateway.options import Door
from gillie.hosted.gateway.service import Gateway
from gillie.hosted.gateway.site import site

ADDRESS = "https://gillie.test"


class Visitor:
    """No socket is opened: its requests go straight to the gateway."""

    def __init__(self, gateway):
        self.http = httpx2.AsyncClient(transport=httpx2.ASGITransport(site(gateway)), base_url=ADDRESS)
        self.get, self.csrf, self.home = self.http.get, "", ""

    async def page(self, path):
        answer = await self.get(path)
        assert answer.status_code == 200, answer.text
        page = lxml.html.fromstring(answer.text)
        self.csrf = next(iter(page.xpath("//input[@name='csrf']/@value")), self.csrf)
        return page

    async def text(self, path):
        return " ".join((await self.page(path)).text_content().split())

    async def post(self, path, /, **fields):
        return await self.http.post(path, data={"csrf": self.csrf} | fields, headers={"Origin": ADDRESS})

    async def accept(self, token):
        await self.page(f"/invitations/{token}")
        assert (await self.post(f"/invitations/{token}")).status_code == 303
        await self.page("/")
        return self


def new_gateway(local, **options):
    return Gateway(local.database, Door(**options), ADDRESS)


async def person(gateway, name, dollars=5):
    people, visitor = gateway.people, Visitor(gateway)
    visitor.id = people.house(people.add(name), dollars)
    visitor.home = f"/homes/{visitor.id}"
    return await visitor.accept(people.invite(name, 1)[0])


def signed(key, name, body, moment=None):
    moment = str(int(moment or time.time()))
    mark = hmac.digest(base64.b64decode(key[6:]), f"{name}.{moment}.".encode() + body, "sha256")
    signature = f"v1,{base64.b64encode(mark).decode()}"
    return {"webhook-id": name, "webhook-timestamp": moment, "webhook-signature": signature}
