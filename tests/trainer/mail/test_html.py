import pytest

from hamkeep.trainer.mail.message import Image, Link
from tests.trainer.small_mail import html_mail


def test_words_split_by_tags_comments_or_hidden_letters_are_joined():
    message = html_mail("<b>ch</b>e<!-- x -->ap wat<i style='display:none'>zz</i>ches &amp; more")
    assert (message.text, message.hidden_text) == ("cheap watches & more", "zz")
    assert message.split_words == 3


def test_blocks_and_cells_part_words():
    html = "<title>no</title><p>a\n b</p><p>c<br>d</p><table><td>e<td>f</table><script>no</script>"
    message = html_mail(html)
    assert (message.text, message.split_words) == ("a b\n\nc\nd\n\ne f", 0)
    assert message.html_tags["td"] == 2


@pytest.mark.parametrize(
    "opening",
    [
        "<div hidden>",
        "<div style='DISPLAY : None !important; display: block'>",
        "<div style='display:/**/none'><b style='display:block'>",
        "<div style='visibility:hidden'>",
        "<div style='font-size:0'>",
        "<div style='font:1px/1px Arial'>",
        "<div style='font-size:10%'>",
        "<div style='opacity:0.01'>",
        "<div style='max-height:0;overflow:hidden'>",
        "<div style='position:absolute;left:-9999px'>",
        "<div style='color:transparent'>",
        "<div style='color:rgba(0,0,0,0)'>",
        "<div style='color:#FEFEFE'>",
        "<div><font color=white>",
        "<div style='background:navy'><b style='color:rgb(0, 0, 128)'>",
        "<style><!-- .a, .b {display:none} --></style><div class='x B'>",
        "<style>@media print {p {color:red}} div#c {font-size:1px}</style><div id=c>",
    ],
)
def test_hidden_text_is_kept_apart(opening):
    message = html_mail(f"seen{opening}padding</div>")
    assert (message.text, message.hidden_text) == ("seen", "padding")


@pytest.mark.parametrize(
    "opening",
    [
        "<div style='font-size:0'><p style='font-size:14px'>",
        "<div style='visibility:hidden'><p style='visibility:visible'>",
        "<body bgcolor=black text=white>",
        "<table><td bgcolor='#003366'><font color='#ffffff'>",
        "<div style='background:url(a.png);color:white'>",
        "<div style='color:white'><a href='http://a.example'>",
        "<div style='height:0'>",
        "<div style='font:bold 400 1.1em/1 Arial'>",
        "<div style='mso-hide:all;border-color:white'>",
        "<style>@media (max-width:600px) {.a {display:none}}</style><div class=a>",
        "<style>.a {display:none}</style><div class=a style='display:block'>",
        "<style>.a {background:#000}</style><div class=a style='color:#fff'>",
    ],
)
def test_ordinary_styling_hides_nothing(opening):
    message = html_mail(f"{opening}seen")
    assert (message.text, message.hidden_text) == ("seen", "")


def test_links_have_their_shown_text_and_pixels_are_marked():
    message = html_mail(
        "<a href=' http://a.example/?x=1&amp;y'>your <b>bank</b></a>"
        "<img src=logo.png alt=Logo><img src=t.gif width=1 height=1>"
    )
    assert message.links == (Link("http://a.example/?x=1&y", "your bank"),)
    assert message.images == (Image("logo.png", "Logo"), Image("t.gif", is_tiny=True))


def test_a_large_page_is_read_like_a_small_one():
    row = "<p><a href='http://a.example'><b>se</b>en</a><font color=white>padding</font></p>"
    message = html_mail(f"<body bgcolor=white>{row * 600}</body>")
    assert message.text.split() == ["seen"] * 600
    assert message.hidden_text.split() == ["padding"] * 600
    assert (len(message.links), message.html_tags["font"], message.faults) == (600, 600, ())
