import pytest
import tinycss2
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from hamkeep.trainer.mail.markup.declarations import parse_declaration
from hamkeep.trainer.mail.markup.selectors import Matcher, parse_selectors
from hamkeep.trainer.mail.message import Fault
from tests.trainer.small_mail import html_mail

PAGE = "<div id=m class='m n'><h1></h1> <p class='x y' title='a, b'>word</p></div>"
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def is_shown(sheet, page=PAGE):
    message = html_mail(f"<style>{sheet}</style>{page}")
    assert "word" in (message.text, message.hidden_text)
    return message.text == "word"


@pytest.mark.parametrize(
    "sheet",
    [
        ".m .x{display:none}",
        "div.m.n > p.x.y{display:none}",
        "h1 + p, q{display:none}",
        "h1~*{visibility:hidden}",
        "body p[title='a, b']:last-child{font-size:0}",
        "p:nth-child(2n + 0):not(.z, .w){opacity:0}",
        "p::before, p{display:none}",
        "@media screen{p{display:none}}",
        "@media print, only screen and (min-width:1px){@media all{p{display:none}}}",
        "@media not print{p{display:none}}",
        "@media (width >= 30em){p{display:none}}",
        "@import url(a;b);@font-face{src:url(a)}p{display:none}",
        "q{content:'}'}/* { */p{font-family:'a;b';display:none}",
        r".\78{d\69splay:n\6fne}",
        "p{/* a */ display /* b */:" + " " * 500 + "none}",
        "p{display:none",
        "#m p{display:none}.m .x.y{display:block}",
        "p{display:none!important}#m p{display:block}",
        "p{color:hsl(0 0% 100%)}",
        "p{color:rgb(100%,100%,100%)}",
        "p{color:#0000}",
        "p{color:snow;color:nonsense}",
        "div{background:rebeccapurple none repeat}p{color:#639}",
    ],
)
def test_a_style_sheet_hides_what_it_would_in_a_mail_program(sheet):
    assert not is_shown(sheet)


@pytest.mark.parametrize(
    "sheet",
    [
        "div{font-size:0}.m p{font-size:15px}",
        "p{color:white}@media screen{.m .x{color:rgb(0 0 0 / 90%)}}",
        ".z .x, .m.z, body > p, p + p, p:hover{display:none}",
        "@media print{p{display:none}}",
        "@media (prefers-color-scheme:dark){p{color:white}}",
        "@media screen and (max-width:480px){p{display:none}}",
        "</style><style media=print>p{display:none}",
        "p{display:none}p{display:block}",
        "/* p{display:none} */q{content:'}p{display:none}'}",
        "p{font-family:'a;display:none;'}",
        "p{color:white;background:linear-gradient(red,blue)}",
        "p{color:white;background-color:var(--brand)}",
    ],
)
def test_a_style_sheet_shows_what_it_would_in_a_mail_program(sheet):
    assert is_shown(sheet)


def test_the_style_attribute_yields_only_to_an_important_rule():
    page = "<p id=a style='display:block'>word"
    assert is_shown("#a{display:none}", page)
    assert not is_shown("p{display:none!important}", page)


def test_a_large_page_is_styled_like_a_small_one():
    sheet = "<style>body > p b{display:none}</style>"
    message = html_mail(f"{sheet}<body>{'<p>seen<a><b>padding</b></a></p>' * 1000}")
    assert (set(message.text.split()), message.faults) == ({"seen"}, ())


def test_rules_past_the_allowance_are_reported():
    sheet = "".join(f"p:not(.a{number}){{color:red}}" for number in range(1000))
    assert html_mail(f"<style>{sheet}</style>{'<p>a' * 1000}").faults == (Fault.STYLE_TOO_COSTLY,)


COMPOUNDS = st.sampled_from(("div", "p", "*", ".a", "div.a", "p:first-child", "#b"))
STEPS = st.tuples(st.sampled_from((" ", ">", " + ", "~")), COMPOUNDS).map("".join)
TAGS = ("<div>", "<div class=a>", "</div>", "<p>", "<p class=a id=b>", "</p>", "x", "<!---->")


@seeded
@given(st.lists(st.sampled_from(TAGS), min_size=8), COMPOUNDS, st.lists(STEPS, max_size=3))
def test_combinators_pick_what_lexbor_picks(tags, first, steps):
    tree, selector = LexborHTMLParser("".join(tags)), first + "".join(steps)
    chosen = Matcher(tree, len(tags)).select(*parse_selectors(selector))
    assert set(chosen) == {node.mem_id for node in tree.css(selector)}


NOISE = ("q{top:0}", "q{a:'}'}", "/*}*/", "@a b;", "@a{q{}}", 'q[a="{"]{}', "q{a:url(})}", r"q\{{}")


@seeded
@given(st.lists(st.sampled_from((*NOISE, "p{display:none}", "p{display:block}", "/*", "*/ q{}"))))
def test_rules_are_found_where_tinycss2_finds_them(pieces):
    blocks = [
        tinycss2.serialize(rule.content)
        for rule in tinycss2.parse_stylesheet("".join(pieces), skip_comments=True)
        if rule.type == "qualified-rule" and tinycss2.serialize(rule.prelude).strip() == "p"
    ]
    assert is_shown("".join(pieces)) == (blocks[-1:] != ["display:none"])


@seeded
@given(
    st.sampled_from(["color", "background", "background-color"]),
    st.binary(min_size=3, max_size=3),
    st.sampled_from(["", " ", "!important", " !important"]),
)
def test_a_plain_hex_colour_reads_as_it_does_through_the_tokenizer(name, colour, ending):
    value = f"#{colour.hex()}{ending}"
    assert parse_declaration(f"{name}:{value}") == parse_declaration(f"{name}:/**/{value}")
