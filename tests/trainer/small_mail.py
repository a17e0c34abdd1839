"""Small made-up messages for the tests of reading."""

from hamkeep.trainer.mail.message import parse


def raw_mail(body="Hello", *fields, sender="sales@shop.example"):
    return "\n".join([*fields, f"From: {sender}", "", body]).encode()


def mail(body="Hello", *fields, **options):
    charset = "Content-Type: text/plain; charset=utf-8"
    return parse(raw_mail(body, *fields, charset, **options))


def html_mail(html, *fields):
    return mail(html, *fields, "Content-Type: text/html; charset=utf-8")


def multipart(subtype, *parts, boundary="b"):
    """A Content-Type field and a body. Each part is its own header, a blank line and its body."""
    body = "".join(f"--{boundary}\n{part}\n" for part in parts) + f"--{boundary}--\n"
    return f"Content-Type: multipart/{subtype}; boundary={boundary}", body


def multipart_mail(subtype, *parts, fields=()):
    content_type, body = multipart(subtype, *parts)
    return mail(body, *fields, content_type)
