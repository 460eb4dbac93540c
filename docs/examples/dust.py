"""Pixel art: tiles that break where they are hit, into chips and dust that settle on the rest."""

import pygame

import fx

SIZE, TILE = (240, 152), 8
screen, clock = pygame.display.set_mode((960, 608)), pygame.Clock()
frame = pygame.Surface(SIZE)
solid = [[row > 16 or (column > 15 and row > 6) for column in range(30)] for row in range(19)]
brick = pygame.Surface((TILE, TILE))
brick.fill("#5f3a38")
brick.fill("#ab5236", (0, 0, 7, 7))
brick.fill("#d98a5f", (0, 0, 7, 1))

# "replace" scales and turns a sprite with only its own colours.
SHOT = fx.Look("disc", "#ffec27", size=4, blend="replace")
CHIP = fx.Look(brick, size=3, blend="replace", scale=(0.6, 1.4), spin=(-2000, 2000))
DUST = [fx.Look("disc", hue, (3, 6, 4, 2, 0), "replace") for hue in ("#c2c3c7", "#fff1e8")]
shots = fx.Particles(SIZE, gravity=(0, 160), at_hit="die")
shots.emitter(4, (12, 132), speed=(170, 230), angle=(300, 335), life=3, look=SHOT)
chips = fx.Particles(SIZE, gravity=(0, 300), at_rest="stick")
dust = fx.Particles(SIZE, gravity=(0, -30), drag=4)
shots.tiles = chips.tiles = fx.Tiles(solid, TILE)

while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    dt = clock.tick(60) / 1000
    for system in shots, chips, dust:
        system.step(dt)
    # A hit lies on a tile's edge, and its normal points out of that tile.
    for column, row in ((shots.hits - shots.hit_normals / 2) // TILE).astype(int):
        if row <= 16:  # The ground does not break.
            solid[row][column] = False
            shots.tiles = chips.tiles = fx.Tiles(solid, TILE)
            tile = pygame.Rect(column * TILE, row * TILE, TILE, TILE)
            chips.emit(8, speed=(30, 110), angle=(180, 330), life=(2, 4), area=tile, look=CHIP)
    dust.emit(12, shots.hits, speed=(10, 70), life=(0.3, 0.8), look=DUST)

    frame.fill("#1d2b53")
    for row, cells in enumerate(solid):
        frame.fblits((brick, (x * TILE, row * TILE)) for x, cell in enumerate(cells) if cell)
    for system in chips, dust, shots:
        system.draw(frame)
    pygame.transform.scale(frame, screen.size, screen)
    pygame.display.flip()
