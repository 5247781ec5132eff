"""One lamp or sun, and the sky."""

from dataclasses import dataclass

import numpy as np

GAMMA = 1.7  # below a display's 2.2, since cameras add contrast


@dataclass(frozen=True)
class Light:
    """`azimuth_deg` (anticlockwise from the world's x) and `elevation_deg` point to the source.

    `direct` is its share of the light on a person, and `shadow` how much a cast shadow darkens the ground.
    """

    azimuth_deg: float = 235.0
    elevation_deg: float = 55.0
    direct: float = 0.3
    shadow: float = 0.1

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Light":
        """Any weather: mostly diffuse, sometimes hard sun."""
        azimuth = rng.uniform(0, 360)
        if rng.random() < 0.3:
            return cls(azimuth, rng.uniform(20, 65), rng.uniform(0.45, 0.8), rng.uniform(0.2, 0.55))
        return cls(azimuth, rng.uniform(35, 80), rng.uniform(0.15, 0.45), rng.uniform(0, 0.14))

    @property
    def direction(self) -> np.ndarray:
        azimuth, elevation = np.radians([self.azimuth_deg, self.elevation_deg])
        return np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)

    @property
    def strengths(self) -> tuple[float, float, float]:
        """Of the source, the sky overhead, and the light from all round. Upright surfaces get about 1."""
        return 2.4 * self.direct, 1.3 * (1 - self.direct), 0.85 - 0.65 * self.direct

    def shade(self, normals: np.ndarray) -> np.ndarray:
        """The factor (...) float32 on the colour of surfaces with (..., 3) unit normals."""
        source, sky, ambient = self.strengths
        flat = normals.reshape(-1, 3)
        facing = np.maximum(flat @ self.direction.astype(np.float32), 0)
        light = float(source) * facing + float(sky) * np.maximum(flat[:, 2], 0) + float(ambient)
        return (light ** (1 / GAMMA)).reshape(normals.shape[:-1])
