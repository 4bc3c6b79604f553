"""Drafts as VP9, and as JPEG where the browser can't decode that."""

import numpy as np
import pytest

from browser import VIEW, same
from shop import is_blue, is_red

SPOIL = """<script>
    window.spoiled = 0;
    const {decode} = VideoDecoder.prototype;
    VideoDecoder.prototype.decode = function (chunk) {
        const isSpoiled = %s;
        spoiled += isSpoiled;
        const noise = new EncodedVideoChunk({type: 'delta', timestamp: 0, data: new Uint8Array(9)});
        decode.call(this, isSpoiled ? noise : chunk);
    };
</script>"""


def turn_until(shop, condition):
    """The formats of the drafts that were shown. The last one's picture is kept as `draft`."""
    shop.go_live()
    return shop.script(f"""const formats = [];
        view.addEventListener('frame', ({{detail}}) => {{
            if (detail.final) return;
            formats.push(detail.key ? 'key' : detail.format);
            window.draft = view.canvas.toDataURL();
        }});
        while (!({condition})) {{
            view.camera = {{...view.camera, azimuth: view.camera.azimuth + 1}};
            await next('frame');
        }}
        return formats""")


def assert_the_last_draft_was_right(shop):
    final = shop.picture()
    shop.script("""const image = Object.assign(new Image(), {src: draft});
        await image.decode();
        view.canvas.getContext('2d').drawImage(image, 0, 0)""")
    draft = shop.canvas()
    assert not same(draft, final) and np.abs(draft.astype(int) - final).mean() < 2.5
    # Browsers convert a strong blue from BT.709 about ten levels short.
    for block in is_red(final), is_blue(final):
        assert np.median(np.abs(draft.astype(int) - final)[block], axis=0).max() <= 12


@pytest.fixture
def link(shop):
    return shop.link(adaptive="false", background="445566")


def test_video_drafts_show_the_right_picture(shop, link):
    shop.show(link)
    formats = turn_until(shop, "formats.length >= 10")
    assert set(formats) <= {"key", "vp9"} and formats.count("vp9") >= 8
    assert_the_last_draft_was_right(shop)


def test_the_video_starts_afresh_after_a_decoder_error(shop, link):
    shop.show(link, before=SPOIL % f"!spoiled && {VIEW}.camera?.azimuth > 34")
    formats = turn_until(shop, "formats.length >= 12")
    assert shop.run("return spoiled") == 1 and "key" in formats[1:] and formats[-1] == "vp9"
    assert_the_last_draft_was_right(shop)


@pytest.mark.parametrize("before", ["<script>delete window.VideoDecoder</script>", SPOIL % "true"],
                         ids=["missing", "broken"])
def test_without_a_decoder_drafts_are_jpeg(shop, link, before):
    shop.show(link, before=before)
    assert set(turn_until(shop, "formats.length >= 4")) == {"jpeg"}
    assert_the_last_draft_was_right(shop)
