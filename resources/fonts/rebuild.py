"""Cuts the shipped fonts from Debian's `fonts-noto-cjk` and `fonts-dejavu-core`. Needs fontTools."""

from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

FOLDER = Path(__file__).parent
SYSTEM_FONTS = Path("/usr/share/fonts")
SIMPLIFIED_CHINESE = 2  # Its place in Noto's collection.
FIRST_CJK = 0x2E80
# Noto's own lines are 1.45 em high, which wastes a projector's few rows.
ASCENT, DESCENT = 1.0, 0.26

SIGN_RANGES = [
    (0x0020, 0x017F),  # Latin
    (0x02B0, 0x030C),  # raised letters, accents
    (0x0370, 0x03FF),  # Greek
    (0x1D2C, 0x1DBF),  # more raised and lowered letters
    (0x2010, 0x209F),  # punctuation, superscripts, subscripts
    (0x2100, 0x23FF),  # letter-like signs, arrows, mathematics, keys
    (0x2500, 0x2612),  # table lines, shapes, stars, check boxes
    (0x26A0, 0x26A0),  # warning
    (0x2713, 0x2718),  # ticks and crosses
    (0x2794, 0x27FF),  # more arrows, brackets
    (0x2B00, 0x2B0D),  # heavy arrows
    (0x2C7C, 0x2C7C),  # subscript j
    (0x1D53C, 0x1D53C),  # expectation
]


def gb2312() -> set[int]:
    pairs = (bytes([row, column]) for row in range(0xA1, 0xF8) for column in range(0xA1, 0xFF))
    return {ord(character) for pair in pairs for character in pair.decode("gb2312", "ignore")}


def save_cut(font: TTFont, characters: set[int], family: str, style: str) -> None:
    """A new family name keeps the cut from hiding a full copy that the user has installed."""
    options = subset.Options(layout_features=["kern", "mark"], name_IDs=[0, 1, 2, 3, 4, 5, 6, 13, 14], hinting=False)
    options.notdef_outline = True
    options.drop_tables += ["BASE", "FFTM", "MATH", "VORG", "vhea", "vmtx"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=characters)
    subsetter.subset(font)

    name = f"{family.replace(' ', '')}-{style}"
    for name_id, text in {1: family, 2: style, 3: name, 4: f"{family} {style}", 6: name}.items():
        font["name"].removeNames(nameID=name_id)
        font["name"].setName(text, name_id, 3, 1, 0x409)
    if "CFF " in font:
        outlines = font["CFF "].cff
        outlines.fontNames = [name]
        outlines[0].FamilyName, outlines[0].FullName = family, f"{family} {style}"

    above, below = (round(share * font["head"].unitsPerEm) for share in (ASCENT, DESCENT))
    font["hhea"].ascent = font["OS/2"].usWinAscent = above
    font["hhea"].descent, font["OS/2"].usWinDescent = -below, below
    font.save(FOLDER / f"{name}.{'otf' if 'CFF ' in font else 'ttf'}")


def main() -> None:
    signs = {code for first, last in SIGN_RANGES for code in range(first, last + 1)}
    for style, dejavu_file in (("Regular", "DejaVuSans.ttf"), ("Bold", "DejaVuSans-Bold.ttf")):
        noto_path = SYSTEM_FONTS / f"opentype/noto/NotoSansCJK-{style}.ttc"
        noto = TTFont(noto_path, fontNumber=SIMPLIFIED_CHINESE, recalcTimestamp=False)
        dejavu = TTFont(SYSTEM_FONTS / "truetype/dejavu" / dejavu_file, recalcTimestamp=False)
        # Noto draws signs such as × and ’ a Chinese character wide, which tears holes in English.
        glyphs = noto.getBestCmap()
        wide = {code for code, glyph in glyphs.items() if code < FIRST_CJK and noto["hmtx"][glyph][0] == 1000}
        from_noto = ((gb2312() | signs) & glyphs.keys()) - (wide & signs & dejavu.getBestCmap().keys())
        save_cut(noto, from_noto, "Gridworld Sans", style)
        save_cut(dejavu, signs - from_noto, "Gridworld Signs", style)


if __name__ == "__main__":
    main()
