"""Two confetti cannons, which fire again once every piece has gone."""

import pygame

import fx

SIZE = WIDTH, HEIGHT = 800, 500
screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()

# A list of images is played over a life. Paper that narrows and widens seems to tumble.
paper = [pygame.Surface((12, height)) for height in (8, 7, 4, 1, 4, 7)]
for image, shade in zip(paper, (255, 240, 200, 150, 200, 240), strict=True):
    image.fill((shade, shade, shade))

HUES = "deeppink", "gold", "deepskyblue", "springgreen2", "mediumpurple1", "white"
PIECES = [fx.Look(paper * 12, hue, scale=(0.7, 1.3), spin=(-1400, 1400)) for hue in HUES]
party = fx.Particles(SIZE, gravity=(0, 330), drag=2.4, floor=HEIGHT + 20, at_hit="die")
party.turbulence(220, scale=50)
cannons = [
    party.emitter(1800, (x, HEIGHT), (500, 1650), angle, (5, 8), look=PIECES, duration=0.15)
    for x, angle in [(0, (285, 320)), (WIDTH, (220, 255))]
]

while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    party.step(clock.tick(60) / 1000)
    if party.done:
        for cannon in cannons:
            cannon.restart()
    screen.fill((28, 22, 48))
    party.draw(screen)
    pygame.display.flip()
