"""XMP as a flat mapping from `prefix:Name` to values."""

import re
from contextlib import suppress
from html import escape
from xml.parsers import expat

Properties = dict[str, list[str]]
CREATOR, RIGHTS = "dc:creator", "dc:rights"

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "cc": "http://creativecommons.org/ns#",
    "hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/",
    "HDRGainMap": "http://ns.apple.com/HDRGainMap/1.0/",
    "HDRToneMap": "http://ns.apple.com/HDRToneMap/1.0/",
    "apdi": "http://ns.apple.com/pixeldatainfo/1.0/",
    "Container": "http://ns.google.com/photos/1.0/container/",
    "Item": "http://ns.google.com/photos/1.0/container/item/",
}
_PREFIXES = {address: prefix for prefix, address in _NAMESPACES.items()}
_LISTS = {CREATOR: "Seq", "xmpRights:Owner": "Bag"}
_TRANSLATED = (RIGHTS, "xmpRights:UsageTerms")
_BARE_AMPERSAND = re.compile(rb"&(?!\0|(?:amp|lt|gt|quot|apos|#\w+);)")

APPLE_GAIN_MAP = "urn:com:apple:photo:2020:aux:hdrgainmap"
_GAIN_MAP_PREFIXES = ("hdrgm:", "HDRGainMap:", "HDRToneMap:", "apdi:")
_GAIN_MAP_VALUE = re.compile(rf"[-+.\deE]+|True|False|{APPLE_GAIN_MAP}", re.IGNORECASE)


def read(packet: bytes) -> Properties:
    """Every value, under the innermost property that holds it. Damage ends a packet early."""
    found: Properties = {}
    with suppress(expat.ExpatError, ValueError, LookupError):
        _parse(_BARE_AMPERSAND.sub(b"&amp;", packet).lstrip(), found)
    return found


def _parse(packet: bytes, found: Properties) -> None:
    prefixes: dict[str, str] = {}
    owners = [""]
    text: list[str] = []

    def usual(name: str) -> str:
        prefix, _, rest = name.rpartition(":")
        return f"{prefixes.get(prefix, prefix)}:{rest}"

    def add(name: str, value: str) -> None:
        if value := value.strip():
            found.setdefault(name, []).append(value)

    def start(name: str, attributes: dict[str, str]) -> None:
        for key, address in attributes.items():
            if key.startswith("xmlns") and address in _PREFIXES:
                prefixes[key[6:]] = _PREFIXES[address]
        owners.append(owners[-1] if usual(name).startswith("rdf:") else usual(name))
        for key, value in attributes.items():
            add(owners[-1] if usual(key) == "rdf:resource" else usual(key), value)
        text.clear()

    def end(_: str) -> None:
        add(owners.pop(), "".join(text))
        text.clear()

    def refuse(*_: object) -> None:
        raise ValueError("XMP has no entities")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = text.append, refuse
    parser.Parse(packet, True)


def gain_map(properties: Properties) -> Properties:
    """The figures that tell a viewer how to apply a gain map, and no free text."""
    return {
        name: values
        for name, values in properties.items()
        if name.startswith(_GAIN_MAP_PREFIXES) and all(map(_GAIN_MAP_VALUE.fullmatch, values))
    }


def write(properties: Properties, structures: str = "") -> bytes:
    """A packet of `properties` and the XML `structures`; empty if there is nothing to say."""
    simple = ""
    for name, values in properties.items():
        items = "".join(f"<rdf:li>{escape(value)}</rdf:li>" for value in values)
        if name in _TRANSLATED:
            item = f'<rdf:li xml:lang="x-default">{escape("; ".join(values))}</rdf:li>'
            structures += f"<{name}><rdf:Alt>{item}</rdf:Alt></{name}>"
        elif name in _LISTS or (len(values) > 1 and name.startswith(_GAIN_MAP_PREFIXES)):
            kind = _LISTS.get(name, "Seq")
            structures += f"<{name}><rdf:{kind}>{items}</rdf:{kind}></{name}>"
        elif name.startswith("hdrgm:"):  # Android looks for these among the attributes
            simple += f' {name}="{escape(values[0])}"'
        else:
            structures += f"<{name}>{escape('; '.join(values))}</{name}>"
    if not simple + structures:
        return b""
    used = "".join(
        f' xmlns:{prefix}="{address}"'
        for prefix, address in _NAMESPACES.items()
        if prefix != "rdf" and f"{prefix}:" in simple + structures
    )
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}">'
        f'<rdf:Description rdf:about=""{used}{simple}>{structures}</rdf:Description>'
        "</rdf:RDF></x:xmpmeta>"
    ).encode()
