"""Spends its time three Python calls deep."""


def inner():
    return sum(number * number for number in range(20000))


def middle():
    for _ in range(400):
        inner()


def outer():
    middle()


outer()
