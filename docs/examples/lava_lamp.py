"""Solid blobs with soft edges over a background, from a palette with alpha."""

import numpy as np
import pygame

import fx

SIZE = WIDTH, HEIGHT = 420, 720
screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()

gradient = pygame.Surface((1, 2))
gradient.fill("#1a0533")
gradient.set_at((0, 1), "#8a1c5a")
background = pygame.transform.smoothscale(gradient, SIZE)

# Clear up to level 150, solid from 154, and hotter towards the centres.
level = np.arange(256)
green, alpha = np.interp(level, (150, 255), (60, 200)), np.interp(level, (150, 154), (0, 255))
palette = np.column_stack([np.full(256, 255), green, np.full(256, 30), alpha])

random = np.random.default_rng(4)
phases, speeds = random.uniform(0, 6.3, (9, 2)), random.uniform(0.1, 0.35, (9, 2))
strengths = random.uniform(1500, 3600, 9)
lava = fx.Blobs(SIZE, np.zeros((9, 2)), strengths, palette=palette, subpixel=True)
layer = pygame.Surface(SIZE, pygame.SRCALPHA)

while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    phases += speeds * clock.tick(60) / 1000
    lava.positions[:] = (WIDTH / 2, HEIGHT / 2) + np.sin(phases) * (WIDTH * 0.3, HEIGHT * 0.45)
    lava.draw(layer)
    screen.blit(background)
    screen.blit(layer)
    pygame.display.flip()
