"""Rockets that leave a trail, and burst where they die."""

import random

import pygame

import fx

SIZE = WIDTH, HEIGHT = 800, 500
screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()

HEAD = fx.Look("glow", "lightyellow", size=12, blend="add")
TRAIL = fx.Look("glow", ["gold", (255, 80, 0, 0)], size=(7, 3), blend="add")
FLASH = fx.Look("glow", [(255, 240, 220, 170), (255, 200, 150, 0)], size=(90, 240), blend="add")
HUES = "tomato", "gold", "springgreen", "deepskyblue", "violet"
STARS = [fx.Look("glow", ["white", hue, hue, hue, "black"], (11, 6), "add") for hue in HUES]
rockets = fx.Particles(SIZE, gravity=(0, 200))
rockets.emitter(1.6, (WIDTH / 2, HEIGHT), (340, 420), (242, 298), life=(1.2, 1.7), look=HEAD)
sparks = fx.Particles(SIZE, gravity=(0, 60), drag=1.8)

while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    dt = clock.tick(60) / 1000
    rockets.step(dt)
    sparks.step(dt)
    # Given many positions, emit launches from each. Most frames have no deaths, and so no burst.
    sparks.emit(3, rockets.positions, (0, 25), life=(0.2, 0.7), area=fx.Disc(3), look=TRAIL)
    sparks.emit(400, rockets.deaths, speed=(40, 340), life=(1.2, 2), look=random.choice(STARS))
    sparks.emit(1, rockets.deaths, speed=0, life=0.2, look=FLASH)
    screen.fill((6, 8, 22))
    sparks.draw(screen)
    rockets.draw(screen)
    pygame.display.flip()
