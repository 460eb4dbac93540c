"""A ship's exhaust and muzzle flash, under a camera that follows it and zooms."""

import math

import pygame
from pygame import Vector2

import fx

SIZE = Vector2(800, 500)
screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()
HULL = [Vector2(20, 0), Vector2(-14, 12), Vector2(-8, 0), Vector2(-14, -12)]
flame = pygame.Surface((96, 48), pygame.SRCALPHA)
for n in range(22):
    outline = [(n / 4, 24), (24 - n / 2, n), (95 - 3 * n, 24), (24 - n / 2, 48 - n)]
    pygame.draw.polygon(flame, (255, 110 + 6 * n, n * n // 2, min(30 * n, 255)), outline)

STAR = fx.Look("glow", "lightsteelblue", size=5, scale=(0.5, 1.5))
JET = fx.Look("glow", [(110, 190, 255, 60), (40, 100, 255, 60), (120, 0, 200, 0)], (16, 14), "add")
FLASH = fx.Look(flame, size=(56, 40), blend="add", scale=(0.8, 1.2), pivot=(0, 0.5))
SHOT = fx.Look("glow", ["lightyellow", "orange"], size=10, blend="add")
space = fx.Particles(SIZE)
space.emit(1200, (0, 0), speed=0, life=math.inf, area=fx.Disc(1200), look=STAR)
jet = space.emitter(600, speed=(120, 260), life=(0.2, 0.55), look=JET, inherit=0.6)
time = next_shot = 0

while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    dt = clock.tick(60) / 1000
    time += dt
    ship = Vector2(400 * math.sin(time / 2), 150 * math.sin(time))
    velocity = Vector2(200 * math.cos(time / 2), 150 * math.cos(time))
    heading, ahead = velocity.angle, velocity.normalize()

    jet.position, jet.angle = ship - 12 * ahead, (heading + 171, heading + 189)
    space.step(dt)
    if time >= next_shot:  # After the step, so that a flash of any length is drawn.
        next_shot, nose = time + 0.2, ship + 19 * ahead
        space.emit(1, nose, speed=0, life=0.05, look=FLASH, velocity=velocity, rotation=heading)
        space.emit(1, nose, speed=600, angle=heading, life=1, look=SHOT, velocity=velocity)

    zoom = 1.8 + math.sin(time * 0.8)
    screen.fill((8, 10, 24))
    space.draw(screen, offset=ship - SIZE / 2 / zoom, zoom=zoom)
    hull = [SIZE / 2 + corner.rotate(heading) * zoom for corner in HULL]
    pygame.draw.polygon(screen, "lightsteelblue", hull)
    pygame.draw.aalines(screen, "white", True, hull)
    pygame.display.flip()
