"""Made-up mail as it lies in a mailbox behind each kind of receiving server.

A layout takes the sending host, the results of the checks, and the fields that the sender wrote.
"""

from typing import NamedTuple

from hamkeep.trainer.mail.trust_boundary import learn_boundary
from tests.trainer.small_mail import mail


class Origin(NamedTuple):
    host: str
    ip: str


class Results(NamedTuple):
    spf: str
    dkim: str
    dmarc: str

    def __str__(self):
        return "; ".join(self)


def passes(domain):
    return Results(
        f"spf=pass smtp.mailfrom=bounce@{domain}",
        f"dkim=pass header.d={domain}",
        f"dmarc=pass (p=none) header.from={domain}",
    )


def fails(domain):
    return Results(
        f"spf=fail smtp.mailfrom={domain}", "dkim=none", f"dmarc=fail header.from={domain}"
    )


def hop(origin, by="mx.example.org", protocol="ESMTPS"):
    host, ip = origin
    return f"Received: from {host} ({host} [{ip}])\n\tby {by} with {protocol} id 1; 1 Jan 2024"


def report(results, author="mx.example.org"):
    return f"Authentication-Results: {author};\n {results}"


RELAY = Origin("gate.relay.example", "198.51.100.250")
DELIVERY = "Received: from mx.example.org by store.example.org with LMTP id 1; 1 Jan 2024"
ICLOUD_ENTRY = "p00-icloudmta-smtpin-us-central-1n-100-percent-25"
YAHOO_STORE = "atlas-production.v2-mail-prod1-bf1.omega.yahoo.com"


def gmail(origin, results, theirs):
    return [
        "Received: by 2002:a05:6000::1 with SMTP id 1",
        hop(origin, "mx.google.com"),
        f"Received-SPF: {results.spf[4:8]} (google.com: and so on) client-ip={origin.ip};",
        report(results, "mx.google.com"),
        *theirs,
    ]


def microsoft(origin, results, theirs):
    return [
        "Received: from a.prod.outlook.com (2603:10a6::1) by b.prod.outlook.com with HTTPS",
        "Received: from c.outlook.com (2603:10a6::2) by d.outlook.office365.com with Microsoft",
        f"Authentication-Results: {results};compauth=none reason=100",
        f"Received: from {origin.host} ({origin.ip}) by e.mail.protection.outlook.com (10.0.0.1)",
        *theirs,
    ]


def icloud(origin, results, theirs):
    """Its results follow the last Received field, even if the sender wrote that."""
    return [
        f"Received: from {ICLOUD_ENTRY} by p121-mailgateway-smtp-664cf66f65-x with SMTP id 1",
        hop(origin, ICLOUD_ENTRY),
        *theirs[: (end := max((n + 1 for n, f in enumerate(theirs) if _is_hop(f)), default=0))],
        report("arc=none", "arc.icloud.com"),
        report(results.dmarc, "dmarc.icloud.com"),
        report(results.dkim, "dkim-verifier.icloud.com"),
        report(results.spf, "spf.icloud.com"),
        *theirs[end:],
    ]


def _is_hop(field):
    return field.startswith("Received:")


def yahoo(origin, results, theirs):
    return [
        f"Received: from 10.1.2.3 by {YAHOO_STORE} with HTTP",
        report(results, YAHOO_STORE),
        f"Received: from {origin.ip} (EHLO {origin.host}) by 10.1.2.3 with SMTPs",
        *theirs,
    ]


def older_aol(origin, results, theirs):
    server = "atlas125.aol.mail.bf1.yahoo.com"
    entry = f"Received: from {origin.ip} (EHLO {origin.host}) by {server} with SMTPs"
    return [entry, report(results, server), *theirs]


def fastmail(origin, results, theirs):
    server = "phl-mx-04.messagingengine.com"
    return [
        "Received: from phl-mx-04 ([10.202.2.203]) by phl-compute-01.internal (LMTPProxy)",
        hop((server, "127.0.0.1"), "mailmx.phl.internal"),
        report("arc=none (no signatures found)", server),
        report(results, server),
        hop(origin, server),
        *theirs,
    ]


def postfix(origin, results, theirs):
    return [DELIVERY, report(results), hop(origin), *theirs]


def rspamd(origin, results, theirs):
    return [DELIVERY, hop(origin), report(results), *theirs]


def milters(origin, results, theirs):
    reports = map(report, (results.dmarc, results.spf, results.dkim))
    return [DELIVERY, hop(origin), *reports, *theirs]


def own_relay(origin, results, theirs):
    """The inner server's own checks fail, as it sees the relay in the sender's place."""
    inner = report(f"spf=softfail smtp.mailfrom=a.example; {results.dkim}")
    return [inner, hop(RELAY), hop(origin, RELAY.host), report(results, RELAY.host), *theirs]


def forwarded_to_gmail(origin, results, theirs):
    inner = results._replace(spf="spf=pass smtp.mailfrom=srs0=x@relay.example")
    return gmail(RELAY, inner, [report(results, RELAY.host), hop(origin, RELAY.host), *theirs])


def container(origin, results, theirs):
    """Every connection seems to come from the container's gateway."""
    entry = f"Received: from {origin.host} (unknown [172.17.0.1]) by mx.example.org with ESMTP"
    return [DELIVERY, report(results), entry, *theirs]


def inner_host(origin, results, theirs):
    """The server that checks the mail hands it on from a private address."""
    handed_on = "Received: from mx.example.org (unknown [10.0.0.5]) by in.example.org with ESMTP"
    return [handed_on, report(results), hop(origin), *theirs]


READ_AT_ONCE = (gmail, microsoft, yahoo, fastmail, postfix)
LAYOUTS = (
    *READ_AT_ONCE,
    *(icloud, older_aol, rspamd, milters, own_relay, forwarded_to_gmail, container, inner_host),
)


def good_mail(layout, number, *theirs, make=mail):
    """From a firm of its own, every other one with an earlier hop."""
    domain = f"firm{number}.example"
    origin = Origin(f"out.{domain}", f"192.0.{number // 250}.{number % 250}")
    earlier = [hop(("pc", "10.0.0.7"), origin.host, "ESMTPSA")] if number % 2 else []
    fields = layout(origin, passes(domain), [*earlier, f"DKIM-Signature: d={domain}", *theirs])
    return make("Hello", *fields, sender=f"office@{domain}")


def boundary_of(layout, numbers=range(12)):
    return learn_boundary((good_mail(layout, number), True) for number in numbers)
