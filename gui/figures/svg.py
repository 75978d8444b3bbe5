"""Makes Qt's SVG look the same without our fonts: letters become outlines, under invisible text to search."""

import re
from functools import cache
from xml.etree.ElementTree import Element, SubElement, fromstring, register_namespace, tostring

from PySide6.QtGui import QFont, QPainterPath, QRawFont, QTextLayout

from gui.widgets.theme import font_of

_SVG, _XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
# Qt opens a group for every change of pen, brush or place, and spells the font and the defaults out in each.
_EMPTY_GROUP = re.compile(rb"<g [^>]*+>\s*+</g>\s*+")
_NEEDLESS = {"font-family", "font-size", "font-weight", "font-style", "vector-effect"}
_DEFAULTS = {("fill-opacity", "1"), ("stroke-opacity", "1"), ("transform", "matrix(1,0,0,1,0,0)")}
_EM = 1000
_STEP = QPainterPath.ElementType
_COMMANDS = {
    _STEP.MoveToElement: "M",
    _STEP.LineToElement: "L",
    _STEP.CurveToElement: "C",
    _STEP.CurveToDataElement: " ",
}

# Some viewers know links only by their usual prefix.
register_namespace("xlink", _XLINK)


def self_contained(svg: memoryview) -> bytes:
    root = fromstring(_NOT_XML.sub(b"", _EMPTY_GROUP.sub(b"", svg)).replace(f'xmlns="{_SVG}"'.encode(), b"", 1))
    for element in root.iter():
        if element.tag != "text":
            element.attrib = {
                name: value
                for name, value in element.items()
                if name not in _NEEDLESS and (name, value) not in _DEFAULTS
            }
    root.attrib |= {"xmlns": _SVG, "version": "1.1", "baseProfile": "full"}
    glyphs = _Glyphs(root)
    for group in list(root.iter("g")):
        group[:] = [glyphs.outlined(child) if child.tag == "text" else child for child in group]
    encoded: bytes = tostring(root, "utf-8", xml_declaration=True)
    return encoded


class _Glyphs:
    """Each outline is defined once, and used wherever its letter stands."""

    def __init__(self, root: Element) -> None:
        self._definitions = Element("defs")
        root.insert(2, self._definitions)
        self._names: dict[tuple[str, str, int], str] = {}
        self._uses = cache(self._lay_out)

    def outlined(self, text: Element) -> Element:
        size = float(text.attrib["font-size"])
        is_bold = text.get("font-weight") in ("bold", "700")
        paint = {name: text.attrib[name] for name in ("fill", "fill-opacity", "stroke")}
        group = Element("g", paint)
        place = f"translate({text.get('x')} {text.get('y')}) scale({size / _EM:g})"
        SubElement(group, "g", transform=place).extend(self._uses(text.text or "", is_bold))
        text.attrib |= {"fill-opacity": "0", "font-family": "sans-serif"}
        group.append(text)
        return group

    def _lay_out(self, text: str, is_bold: bool) -> list[Element]:
        font = font_of(_EM, is_bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        layout = QTextLayout(text, font)
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        baseline = line.ascent()
        return [
            Element("use", self._link(run.rawFont(), index), x=f"{at.x():z.0f}", y=f"{at.y() - baseline:z.0f}")
            for run in layout.glyphRuns()
            for index, at in zip(run.glyphIndexes(), run.positions(), strict=True)
        ]

    def _link(self, font: QRawFont, index: int) -> dict[str, str]:
        key = font.familyName(), font.styleName(), index
        if key not in self._names:
            self._names[key] = f"glyph{len(self._names)}"
            outline = {"id": self._names[key], "fill-rule": "nonzero", "d": _path_data(font.pathForGlyph(index))}
            SubElement(self._definitions, "path", outline)
        return {f"{{{_XLINK}}}href": f"#{self._names[key]}"}


def _path_data(path: QPainterPath) -> str:
    points = map(path.elementAt, range(path.elementCount()))
    return "".join(f"{_COMMANDS[each.type]}{each.x:z.0f} {each.y:z.0f}" for each in points)
