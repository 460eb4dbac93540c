"""What an implementation of blobs may be able to do."""

TRUECOLOR = "truecolor"
SUBPIXEL = "subpixel"
#: Some charge lies outside the frame.
OFF_SCREEN = "off-screen"
#: Some strength is below 0.
NEGATIVE = "negative"
#: The strengths are not those that the effect was made with.
CHANGING_STRENGTHS = "changing-strengths"

#: These can come and go between frames.
PER_FRAME = frozenset({OFF_SCREEN, NEGATIVE, CHANGING_STRENGTHS})
WHOLE_PIXELS = PER_FRAME | {TRUECOLOR}
ALL = WHOLE_PIXELS | {SUBPIXEL}
