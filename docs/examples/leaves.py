"""Leaves that sway as they fall: one emitter, a list of looks, and turbulence."""

import pygame

import fx

SIZE = WIDTH, HEIGHT = 800, 500
screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()

# A white image takes each look's colour.
leaf = pygame.Surface((64, 36), pygame.SRCALPHA)
edge = [(10, 18), (15, 7), (26, 1), (39, 2), (52, 9), (63, 18)]
pygame.draw.polygon(leaf, "white", edge + [(x, 35 - y) for x, y in reversed(edge)])
pygame.draw.line(leaf, "gray55", (0, 18), (54, 18), 3)

HUES = "goldenrod1", "darkorange", "orangered3", "olivedrab3"
LEAVES = [fx.Look(leaf, hue, size=28, scale=(0.5, 1.3), spin=(-1500, 1500)) for hue in HUES]
autumn = fx.Particles(SIZE, gravity=(15, 90), drag=1.3)
autumn.emitter(16, (-250, -80), speed=0, life=14, area=fx.Line(WIDTH + 300, 0), look=LEAVES)
autumn.turbulence(90, scale=110)
autumn.warm_up(14)

while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    autumn.step(clock.tick(60) / 1000)
    screen.fill((34, 48, 62))
    autumn.draw(screen)
    pygame.display.flip()
