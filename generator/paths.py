"""Who walks where in a clip, and when."""

from dataclasses import dataclass

import numpy as np

from ..scenes import Camera
from .population import ELBOW_ROOM_M, Places, Population

STEP_S = 0.2  # between a track's rows
_STRIDE_M = 0.25  # between the points of a route
_ROUTE_POINTS = 160  # either side of its middle
_WALK_M_S, _RUN_M_S = 1.25, 2.8
_ROOM_M = 0.9  # between strangers


@dataclass(frozen=True)
class Track:
    """One person's time on the scene."""

    identity: int
    pace: float  # as in `Gaits.draw`
    first: int  # the step of the first row
    rows: np.ndarray  # (k, 5) float32: x, y, heading in degrees, metres walked, and the share of full speed

    @property
    def end(self) -> int:
        return self.first + len(self.rows)

    def present(self, start_s: float, stop_s: float) -> bool:
        return self.first * STEP_S <= stop_s and start_s <= (self.end - 1) * STEP_S

    def at(self, time_s: float) -> np.ndarray:
        step = time_s / STEP_S - self.first
        before = min(max(int(step), 0), len(self.rows) - 2)
        return self.rows[before] + (step - before) * (self.rows[before + 1] - self.rows[before])


def plan_tracks(
    camera: Camera,
    places: Places,
    population: Population,
    people: int,
    seconds: float,
    rng: np.random.Generator,
) -> list[Track]:
    """Tracks that keep about `people` on the scene, with nobody walking through anybody else."""
    tracks: list[Track] = []
    present: list[Track] = []
    for step in range(0, int(seconds / STEP_S) + 1, 2):
        present = [track for track in present if track.end > step]
        for _ in range(8 * people if step == 0 else 2):
            if len(present) >= people:
                break
            pace = population.pace(rng)
            rows = _timetable(_route(camera, places, rng), pace, rng)
            rows = rows[rng.integers(len(rows) * 3 // 4 + 1) :] if step == 0 else rows
            group = [rows]
            if rng.random() < population.in_company and len(present) + 2 <= people:
                angle, beside = np.radians(rows[:, 2]), rows.copy()
                beside[:, :2] += (ELBOW_ROOM_M + 0.1) * np.column_stack([-np.sin(angle), np.cos(angle)])
                group += [beside] if places.admit(beside[:, :2]).all() else []
            if len(rows) > 5 and not any(_meets(each, step, other) for each in group for other in present):
                for each in group:
                    tracks.append(Track(len(tracks) + 1, pace or 0.85, step, each.astype(np.float32)))
                    present.append(tracks[-1])
    return tracks


def _route(camera: Camera, places: Places, rng: np.random.Generator, tries: int = 8) -> np.ndarray:
    """A gentle curve (k, 3: x, y, heading in degrees) that keeps to walkable ground.

    Of several, the one is taken that best starts and ends out of sight, where people do not seem to pop up.
    """
    metres = np.arange(-_ROUTE_POINTS, _ROUTE_POINTS + 1) * _STRIDE_M
    start = rng.uniform(0, 7, (tries, 1))
    bend = rng.normal(0, 0.02, (tries, 1))
    wave = rng.uniform(0, 7, (tries, 1))
    headings = start + bend * metres + 0.15 * np.sin(metres / 3 + wave)
    points = np.cumsum(np.stack([np.cos(headings), np.sin(headings)], axis=-1) * _STRIDE_M, axis=1)
    points += (
        places.ground[rng.integers(len(places.ground), size=(tries, 1))] - points[:, _ROUTE_POINTS, None]
    )
    allowed = places.admit(points.reshape(-1, 2)).reshape(tries, -1)
    body = np.stack([np.dstack([points, np.full(headings.shape, z)]) for z in (0, 0.9, 1.9)])
    pixels = camera.project(body)
    margin = 0.3 * np.linalg.norm(pixels[2] - pixels[0], axis=-1, keepdims=True) + 8
    in_sight = ((pixels > -margin) & (pixels < np.add(camera.size, margin))).all(axis=-1).any(axis=0)
    going = allowed & in_sight
    going[:, [0, -1]] = False
    first = _ROUTE_POINTS - going[:, _ROUTE_POINTS::-1].argmin(axis=1)
    last = _ROUTE_POINTS + going[:, _ROUTE_POINTS:].argmin(axis=1)
    each = np.arange(tries)
    best = np.argmax(np.minimum(last - first, 32) / 16 - in_sight[each, first] - in_sight[each, last])
    return np.column_stack([points[best], np.degrees(headings[best])])[first[best] + 1 : last[best]]


def _timetable(route: np.ndarray, pace: float, rng: np.random.Generator) -> np.ndarray:
    """A track's rows. Someone of pace 0 walks too, but stops for a while on the way."""
    if len(route) < 2:
        return np.zeros((0, 5))
    speed = _RUN_M_S if pace >= 2 else _WALK_M_S * (pace or 0.85)
    shares = np.ones(int((len(route) - 1) * _STRIDE_M / (speed * STEP_S)) + 1)
    if pace == 0:
        pause = np.concatenate([np.linspace(1, 0, 6), np.zeros(rng.integers(10, 40)), np.linspace(0, 1, 6)])
        shares = np.insert(shares[6:], int(len(shares[6:]) * rng.uniform(0.25, 0.75)), pause)
    walked = (np.cumsum(shares) - shares[0]) * speed * STEP_S
    along = np.arange(len(route)) * _STRIDE_M
    return np.column_stack([*(np.interp(walked, along, column) for column in route.T), walked, shares])


def _meets(rows: np.ndarray, first: int, other: Track) -> bool:
    theirs = other.rows[first - other.first :][: len(rows)]
    return bool((np.hypot(*(theirs[:, :2] - rows[: len(theirs), :2]).T) < _ROOM_M).any())
