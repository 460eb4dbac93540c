"""What a particle implementation may be asked to do."""

#: What any kernel that follows the released rules of a tick does. Fields are shared code.
PLUGIN_FEATURES = frozenset({"gravity", "floor", "walls", "drag", "size", "add", "fields"})
#: "alpha" is blending a palette that is not opaque; "stick" is at_rest="stick"; "one-way" is
#: letting in what is born beyond a surface; "deep" is staying exact under many faint sprites.
ALL_FEATURES = PLUGIN_FEATURES | {"alpha", "stick", "tiles", "hits", "looks", "one-way", "deep"}
