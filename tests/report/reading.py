"""Reads a report back, and checks what every one must be: small, inert and self-contained."""

import re
from html.parser import HTMLParser

_HTML = "html head meta link title style body header article section div p b a small code h1 h2 h3 dl dt dd"
TAGS = set(f"{_HTML} figure figcaption table thead tr th td span svg defs g path use text clippath rect".split())


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.texts = []  # each with the tag that it opens
        source = path.read_text("utf-8")
        assert path.stat().st_size < 3_000_000
        assert "default-src 'none'" in source
        assert not re.search(r"url\((?!#)|@import", source)
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS, tag
        for name, value in attributes:
            assert not name.startswith("on")
            assert not name.endswith(("href", "src")) or value.startswith(("#", "data:")), value

    def handle_endtag(self, tag):
        self.lasttag = ""

    def handle_data(self, text):
        if text.strip() and self.lasttag != "style":
            self.texts.append((self.lasttag, text.strip()))

    def within(self, *tags):
        return [text for tag, text in self.texts if tag in tags]

    def fact(self, name):
        return self.texts[self.texts.index(("dt", name)) + 1][1]

    @property
    def text(self):
        return " ".join(text for _, text in self.texts)
