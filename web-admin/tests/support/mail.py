"""An SMTP server that takes mail only after STARTTLS. It prints its port, then each letter, and ends with its input."""

import asyncio
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP

REFUSALS = {"gone": "550 5.1.1 No such user", "busy": "451 4.7.1 Greylisted"}


class Printer:
    async def handle_DATA(self, server, session, envelope):
        [to] = envelope.rcpt_tos
        if refusal := REFUSALS.get(to.split("@")[0]):
            return refusal
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        print(json.dumps({"to": to, "subject": letter["subject"], "text": letter.get_content()}), flush=True)
        return "250 OK"


async def main(certificate, key):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Printer(), hostname="localhost", tls_context=tls, require_starttls=True), "127.0.0.1", 0
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


asyncio.run(main(*sys.argv[1:]))
