"""A one-shot explosion in layers. It plays again when it is done, or where you click."""

import pygame

import fx

SIZE = 800, 500
screen, clock = pygame.display.set_mode(SIZE), pygame.Clock()
streak = pygame.Surface((32, 4), pygame.SRCALPHA)
pygame.draw.polygon(streak, "white", [(0, 2), (27, 0), (31, 2), (27, 3)])

HOT = [(255, 200, 110, 70), (255, 120, 20, 110), (190, 35, 10, 70), (60, 0, 0, 0)]
FIRE = fx.Look("glow", HOT, (40, 90, 50), "add", scale=(0.6, 1.3))
SMOKE = fx.Look("glow", [(60, 40, 30, 0), (85, 78, 80, 120), (70, 70, 78, 0)], (60, 150))
SHOCK = fx.Look("glow", [(255, 230, 190, 80), (255, 140, 60, 0)], (14, 40), "add")
SPARK = fx.Look(streak, ["white", "gold", (255, 60, 0, 0)], (34, 8), "add", align=True)
FLASH = fx.Look("glow", ["white", (255, 150, 50, 0)], (280, 460), "add")
blast = fx.Particles(SIZE, gravity=(0, -40), drag=2.6)


def explode(place):
    """Later particles are drawn over earlier ones, so the smoke comes first."""
    blast.emit(60, place, speed=(20, 240), life=(1.4, 2.6), look=SMOKE)
    blast.emit(120, place, (20, 260), 0, (0.4, 1.1), fx.Disc(24), FIRE, radial=True)
    blast.emit(500, place, speed=800, life=0.45, look=SHOCK)
    blast.emit(110, place, speed=(250, 950), life=(0.4, 1.1), look=SPARK)
    blast.emit(1, place, speed=0, life=0.15, look=FLASH)


while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    blast.step(clock.tick(60) / 1000)
    if pygame.mouse.get_just_pressed()[0]:
        explode(pygame.mouse.get_pos())
    elif blast.done:
        explode(screen.get_rect().center)
    screen.fill((16, 18, 28))
    blast.draw(screen)
    pygame.display.flip()
