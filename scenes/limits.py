"""The largest inputs that are accepted. Anything past them is refused before it is decoded."""

from .errors import InputError

MAX_SIDE_PX = 16_384
MAX_PIXELS = 40_000_000  # 8K video has 33 million
MAX_FRAMES = 10_000_000  # in one clip: almost four days at 30 frames a second
MAX_CLIPS = 1_000
MAX_PEOPLE = 100_000
MAX_POLYGONS = 1_000
MAX_POLYGON_POINTS = 10_000
MAX_SETTINGS_BYTES = 1 << 20  # scene files and calibrations
MAX_PEOPLE_BYTES = 4 << 20
MAX_TABLE_BYTES = 256 << 20


def check_frame_size(size: tuple[int, int], source: object) -> None:
    """Refuse a (width, height) that is empty or past the limits, naming `source`."""
    width, height = size
    if min(width, height) < 1:
        raise InputError(f"{source}: a frame of {width}x{height} pixels is empty")
    if max(width, height) > MAX_SIDE_PX or width * height > MAX_PIXELS:
        raise InputError(
            f"{source}: a frame of {width}x{height} is past the limit of "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE_PX} pixels a side"
        )
