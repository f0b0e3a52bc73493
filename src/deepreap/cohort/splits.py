"""Draws of images that are stratified by label combination, the rare combinations too."""

import numpy as np
import pandas as pd


def combinations(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct label vectors, and the number of each row's."""
    # A row as one string of bytes sorts far faster than a row of numbers.
    words = np.ones((len(labels), labels.shape[1] + 1), np.uint8)
    words[:, 1:] = np.nan_to_num(labels, nan=-1) + 2
    _, first, codes = np.unique(words.view(f"S{words.shape[1]}").ravel(), True, True)
    return labels[first].astype(float), codes


def stratified_order(
    labels: np.ndarray, rng: np.random.Generator, groups: np.ndarray | None = None
) -> np.ndarray:
    """An order of rows of which every beginning holds its share of each combination.

    A combination's rows are spread evenly over the order from a random offset, so one that has
    a single row is in the first fifth with chance one in five. Given `groups`, a combination's
    repeats of a group come after its first images of all groups, since they teach less.
    """
    codes = combinations(labels)[1]
    sizes = np.bincount(codes)
    rows = rng.permutation(len(codes))
    repeat = (
        np.zeros(len(rows)) if groups is None else pd.Series(rows).groupby(groups[rows]).cumcount()
    )
    rows = rows[np.lexsort((repeat, codes[rows]))]
    codes = codes[rows]
    within = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[codes]
    return rows[np.argsort((within + rng.random(len(sizes))[codes]) / sizes[codes])]


def group_places(labels: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's group's place in a stratified order of groups. A group has all its rows' labels."""
    names, codes = np.unique(groups, return_inverse=True)
    joined = np.zeros((len(names), labels.shape[1]))
    np.fmax.at(joined, codes, labels)
    # Stratifying by whether a group has repeats keeps the share of images close to that of groups.
    repeats = np.bincount(codes) > 1
    return np.argsort(stratified_order(np.column_stack([joined, repeats]), rng))[codes]


def draw_groups(
    labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """A mask of whole groups that hold `count` rows, or as many as will fit."""
    if len(groups) == 0:
        return np.zeros(0, bool)
    places = group_places(labels, groups, rng)
    sizes = np.bincount(places)
    taken = np.zeros(len(sizes), bool)
    for place, size in enumerate(sizes.tolist()):
        if size <= count:
            taken[place] = True
            count -= size
    return taken[places]


def group_folds(
    labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    places = group_places(labels, groups, rng)
    return places * count // (places.max() + 1)
