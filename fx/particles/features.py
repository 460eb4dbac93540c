"""What a particle implementation may be asked to do."""

#: What a plugin claims unless it says otherwise. Fields and turbulence are shared code.
PLUGIN_FEATURES = frozenset({"gravity", "floor", "walls", "drag", "size", "add", "fields"})
ALL_FEATURES = PLUGIN_FEATURES | {
    *("stick", "tiles", "hits", "deaths", "at_hit", "looks"),
    "alpha",  # blends a palette that is not opaque
    "one-way",  # lets in what is born beyond a surface
    "any-rest",  # comes to rest on a wall or a ceiling too, and ends every run of bounces
    "deep",  # stays exact under many faint sprites
    "varied",  # draws sprites that each have their own scale and spin
}
