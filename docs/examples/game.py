"""Fly with the arrow keys into the mines: an exhaust, explosions and a camera, in one system."""

import random

import pygame
from pygame import Vector2

import fx

SIZE = Vector2(960, 600)
HULL = [Vector2(18, 0), Vector2(-13, 11), Vector2(-7, 0), Vector2(-13, -11)]
SPIKES = [Vector2(17, 0).rotate(turn) for turn in (0, 60, 120)]
screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()

streak = pygame.Surface((32, 4), pygame.SRCALPHA)
pygame.draw.polygon(streak, "white", [(0, 2), (27, 0), (31, 2), (27, 3)])
ring = pygame.Surface((256, 256), pygame.SRCALPHA)
for radius in range(128, 96, -1):
    pygame.draw.circle(ring, (255, 255, 255, (radius - 96) ** 2 // 5), (128, 128), radius)

HOT = [(255, 200, 110, 70), (255, 120, 20, 110), (190, 35, 10, 70), (60, 0, 0, 0)]
JET = fx.Look("glow", [(120, 200, 255, 90), (40, 100, 255, 60), (90, 0, 200, 0)], (22, 6), "add")
TRAIL = fx.Look("glow", [(120, 140, 190, 0), (120, 130, 170, 30), (90, 90, 110, 0)], (10, 60))
FLASH = fx.Look("glow", ["white", (255, 150, 50, 0)], (200, 340), "add")
SHOCK = fx.Look(ring, ["lightyellow", (255, 140, 60, 0)], (20, 220, 300), "add")
FIRE = fx.Look("glow", HOT, (30, 70, 40), "add")
SMOKE = fx.Look("glow", [(40, 30, 30, 0), (75, 68, 72, 130), (60, 60, 70, 0)], (50, 130))
SPARK = fx.Look(streak, ["white", "gold", (255, 60, 0, 0)], (30, 8), "add", align=True)
SHARD = fx.Look("square", ["orange", "slategray", "slategray", (70, 80, 90, 0)], 6, spin=720)

effects = fx.Particles(SIZE, drag=2.2)
trail = effects.emitter(90, speed=(0, 40), life=(1, 1.8), look=TRAIL)
jet = effects.emitter(500, speed=(120, 260), life=(0.12, 0.35), look=JET)


def explode(place):
    """Later particles are drawn over earlier ones, so the smoke comes first."""
    effects.emit(50, place, speed=(20, 190), life=(1.2, 2.4), look=SMOKE)
    effects.emit(24, place, speed=(120, 460), life=(1, 2), look=SHARD)
    effects.emit(110, place, speed=(30, 280), life=(0.4, 1), look=FIRE)
    effects.emit(120, place, speed=(200, 800), life=(0.3, 0.9), look=SPARK)
    effects.emit(1, place, speed=0, life=0.45, look=SHOCK)
    effects.emit(1, place, speed=0, life=0.2, look=FLASH)


ship, heading = Vector2(0, 0), Vector2(1, 0)
mines = [Vector2(random.randint(-1500, 1500), random.randint(-1500, 1500)) for _ in range(120)]
mines = [mine for mine in mines if mine.length() > 200] + [Vector2(150, 0)]
stars = [(Vector2(random.random() * SIZE.x, random.random() * SIZE.y), n / 400) for n in range(200)]

while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    dt, keys = clock.tick(60) / 1000, pygame.key.get_pressed()
    heading.rotate_ip(200 * dt * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]))
    ship += heading * 260 * dt
    if ship.length() > 2000:
        heading = -ship.normalize()

    backwards = heading.angle + 180
    jet.position, jet.angle = ship - heading * 12, (backwards - 7, backwards + 7)
    trail.position = ship - heading * 30
    effects.step(dt)
    for mine in [mine for mine in mines if mine.distance_to(ship) < 30]:
        mines.remove(mine)
        explode(mine)

    camera = ship - SIZE / 2
    screen.fill((8, 10, 24))
    for star, nearness in stars:
        place = (star - camera * nearness).elementwise() % SIZE
        screen.fill(pygame.Color(30, 36, 70).lerp("white", 1.6 * nearness), (place, (2, 2)))
    for mine in mines:
        for spike in SPIKES:
            pygame.draw.line(screen, "slategray4", mine - camera - spike, mine - camera + spike, 3)
        pygame.draw.aacircle(screen, "slategray", mine - camera, 11)
        pygame.draw.aacircle(screen, "red", mine - camera, 3)
    effects.draw(screen, offset=camera)
    hull = [SIZE / 2 + corner.rotate(heading.angle) for corner in HULL]
    pygame.draw.polygon(screen, "lightsteelblue", hull)
    pygame.draw.aalines(screen, "white", True, hull)
    pygame.display.flip()
