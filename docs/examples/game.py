"""Fly with the arrow keys into the mines: a moving emitter, explosions and a camera."""

import random

import pygame
from pygame import Vector2

import fx

SIZE = Vector2(960, 600)
screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()

flames = fx.Particles(SIZE, drag=1.5, palette="fire", blend="add", particle_size=2)
exhaust = flames.emitter(3000, speed=(60, 220), life=(0.2, 0.9), area=fx.Disc(4))
ship, heading = Vector2(0, 0), Vector2(1, 0)
mines = [Vector2(random.randint(-1500, 1500), random.randint(-1500, 1500)) for _ in range(120)]
mines.append(Vector2(150, 0))

while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    dt, keys = clock.tick(60) / 1000, pygame.key.get_pressed()
    heading.rotate_ip(200 * dt * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]))
    ship += heading * 260 * dt
    if ship.length() > 2000:
        heading = -ship.normalize()

    backwards = heading.angle + 180
    exhaust.position, exhaust.angle = ship - heading * 12, (backwards - 12, backwards + 12)
    for mine in [mine for mine in mines if mine.distance_to(ship) < 30]:
        mines.remove(mine)
        flames.emit(8000, mine, speed=(0, 520), life=(0.4, 1.6))
    flames.step(dt)

    camera = ship - SIZE / 2
    screen.fill((8, 10, 24))
    for mine in mines:
        pygame.draw.circle(screen, "slategray", mine - camera, 12)
    flames.draw(screen, offset=camera)
    hull = [SIZE / 2 + heading.rotate(turn) * 16 for turn in (0, 140, -140)]
    pygame.draw.polygon(screen, "white", hull)
    pygame.display.flip()
