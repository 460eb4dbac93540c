"""Every implementation on every kind of target, against the same drawn on a plain RGBA array."""

import numpy as np
import pygame
import pytest

import fx

WIDTH, HEIGHT = SIZE = 37, 22  # Not square, and an odd width pads 8 and 24-bit rows.
BACKGROUND = 10, 20, 30, 255
MASKS = {
    "RGB24": (24, (0xFF0000, 0xFF00, 0xFF, 0)),
    "BGR24": (24, (0xFF, 0xFF00, 0xFF0000, 0)),
    "XRGB": (32, (0xFF0000, 0xFF00, 0xFF, 0)),
    "XBGR": (32, (0xFF, 0xFF00, 0xFF0000, 0)),
    "ARGB": (32, (0xFF0000, 0xFF00, 0xFF, 0xFF000000)),
    "ABGR": (32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
    "RGBA": (32, (0xFF000000, 0xFF0000, 0xFF00, 0xFF)),
}
#: Each makes a target of `shape` inside a larger array.
VIEWS = {
    "padded": lambda big, h, w: big[3 : 3 + h, 5 : 5 + w],
    "strided": lambda big, h, w: big[::2, ::2][:h, :w],
    "transposed": lambda big, h, w: big.swapaxes(0, 1)[:h, :w],
    "flipped": lambda big, h, w: np.flip(big)[:h, :w],
}


def blobs(impl, **options):
    return fx.Blobs(SIZE, [(3, 4), (30, 15)], [300, 500], palette="fire", impl=impl, **options)


def particles(impl, **options):
    effect = fx.Particles(SIZE, palette="fire", seed=0, impl=impl, **options)
    effect.emit(150, (-4, -4), life=(0.2, 2), speed=9, area=fx.Rectangle(WIDTH + 8, HEIGHT + 8))
    effect.step(0.25)
    return effect


def pytest_generate_tests(metafunc):
    if "make" in metafunc.fixturenames:
        variants = {
            blobs: {"": {}, "truecolor": {"colors": ["orange", (0, 90, 255)]}},
            particles: {
                "": {},
                "add": {"blend": "add"},
                "add size": {"blend": "add", "particle_size": 3},
            },
        }
        cases = {
            f"{record.name}-{features}": (make, record.name, options)
            for make, choices in variants.items()
            for record in fx.implementations(make.__name__)
            for features, options in choices.items()
            if record.features.issuperset(features.split())
        }
        metafunc.parametrize(("make", "impl", "options"), cases.values(), ids=cases)


def plain(effect):
    frame = np.full((HEIGHT, WIDTH, 4), BACKGROUND, np.uint8)
    effect.draw(frame)
    assert (frame != BACKGROUND).any()
    return frame


def surface(size, layout):
    bits, masks = MASKS[layout]
    made = pygame.Surface(size, pygame.SRCALPHA if masks[3] else 0, bits, masks)
    made.fill(BACKGROUND)
    return made


def read(target):
    width, height = target.size
    return np.array([[tuple(target.get_at((x, y))) for x in range(width)] for y in range(height)])


def test_surfaces(make, impl, options):
    expected = plain(make(impl, **options))
    for layout in MASKS:
        target = surface(SIZE, layout)
        make(impl, **options).draw(target)
        assert not target.get_locked()
        assert np.array_equal(read(target), expected), layout


@pytest.mark.parametrize("layout", ["RGB24", "ABGR"])
@pytest.mark.parametrize("clip", [(0, 0, *SIZE), (5, 3, 18, 11), (36, 21, 1, 1), (9, 9, 0, 0)])
def test_subsurface_and_clip(make, impl, options, layout, clip):
    parent = surface((50, 30), layout)
    target = parent.subsurface((7, 2), SIZE)
    target.set_clip(clip)
    make(impl, **options).draw(target)
    expected = np.full((30, 50, 4), BACKGROUND)
    inside = np.s_[clip[1] : clip[1] + clip[3], clip[0] : clip[0] + clip[2]]
    expected[2:, 7:][inside] = plain(make(impl, **options))[inside]
    assert not parent.get_locked()
    assert np.array_equal(read(parent), expected)


def test_arrays(make, impl, options):
    rgba = plain(make(impl, **options))
    packed = rgba[..., [2, 1, 0, 3]].copy().view(np.uint32)[..., 0]
    for expected, background in (
        (rgba, BACKGROUND),
        (rgba[..., :3], BACKGROUND[:3]),
        (packed, 0xFF0A141E),
    ):
        for name, view in VIEWS.items():
            big = np.zeros((90, 90, *expected.shape[2:]), expected.dtype)
            target = view(big, HEIGHT, WIDTH)
            target[...] = background
            make(impl, **options).draw(target)
            assert np.array_equal(target, expected), name
            target[...] = 0
            assert not big.any(), name


def test_eight_bits(make, impl, options):
    target, indices = pygame.Surface(SIZE, 0, 8), np.zeros((HEIGHT, WIDTH), np.uint8)
    if "colors" in options:
        with pytest.raises(ValueError, match="truecolor has no 8-bit form"):
            make(impl, **options).draw(target)
        assert not target.get_locked()
        return
    effect, strided = make(impl, **options), np.zeros((WIDTH, HEIGHT), np.uint8).T
    for each in target, indices, strided:
        effect.draw(each)
    assert indices.any()
    assert np.array_equal(strided, indices)
    assert np.array_equal(read(target), effect.palette[indices])


def test_a_large_frame_is_looked_up_in_pairs_to_the_same_colours():
    effect = fx.create("blobs", size=(803, 401), palette="fire")
    levels, target = np.empty((401, 803), np.uint8), surface((803, 401), "ABGR")
    effect.draw(levels)
    effect.draw(target)
    assert pygame.image.tobytes(target, "RGBA") == effect.palette[levels].tobytes()


@pytest.mark.parametrize(("channels", "dtype"), [((), np.uint8), ((), np.uint32), ((3,), np.uint8)])
def test_a_large_transposed_array(channels, dtype):
    effect = fx.create("blobs", size=(803, 401))
    upright = np.zeros((401, 803, *channels), dtype)
    transposed = np.zeros((803, 401, *channels), dtype).swapaxes(0, 1)
    effect.draw(upright)
    effect.draw(transposed)
    assert np.array_equal(transposed, upright)


def test_a_palette_with_alpha_leaves_the_background_showing(blob_impl):
    effect = fx.Blobs(
        SIZE, [(10, 10)], 600, palette=[(0, 0, 0, 0)] * 2 + ["red"] * 2, impl=blob_impl
    )
    layer, screen = surface(SIZE, "ARGB"), surface(SIZE, "XRGB")
    effect.draw(layer)
    screen.blit(layer)
    assert (screen.get_at((10, 10)), screen.get_at((30, 10))) == ((255, 0, 0, 255), BACKGROUND)
    assert 0 < layer.get_at((14, 10)).a < 255


@pytest.mark.parametrize("make_effect", [blobs, particles])
@pytest.mark.parametrize(
    ("target", "message"),
    [
        (pygame.Surface(SIZE, 0, 16), "not a 16-bit one"),
        (pygame.Surface((HEIGHT, WIDTH)), "must have size"),
        (np.zeros((WIDTH, HEIGHT), np.uint8), "must have shape"),
        (np.zeros((HEIGHT, WIDTH, 2), np.uint8), "must have shape"),
        (np.zeros((HEIGHT, WIDTH, 4), np.uint32), "must have shape"),
        (np.zeros((), np.uint8), "must have shape"),
        (np.zeros((HEIGHT, WIDTH)), "must have dtype"),
        (np.zeros((HEIGHT, WIDTH), ">u4"), "must have dtype"),
        (np.broadcast_to(np.uint8(0), (HEIGHT, WIDTH)), "read-only"),
        (None, "must be a numpy array or a pygame Surface"),
    ],
)
def test_bad_targets(make_effect, target, message):
    effect = make_effect("auto")
    with pytest.raises((ValueError, TypeError), match=f"target .*{message}"):
        effect.draw(target)
    assert np.array_equal(plain(effect), plain(make_effect("auto")))


def test_a_surface_is_unlocked_after_a_kernel_fails():
    @fx.register("test-failing")
    class Failing(fx.BlobKernel):
        def fill(self, levels, x, y, strengths):
            raise RuntimeError("on purpose")

    target = surface(SIZE, "XRGB")
    with pytest.raises(RuntimeError, match="on purpose") as held:
        blobs("test-failing").draw(target)
    assert held.traceback
    assert not target.get_locked()
