"""Landmarks of the retinal vessels, which identify an eye across photographs."""

import cv2
import numpy as np

from deepreap.io.framing import brightest_channel, frame, on_black, to_square

SIDE = 256
MOST_KEYPOINTS = 250
_KEYPOINT_SIZE = 4
# A row is a position and a SIFT descriptor. At this side a position fits in a byte.
POSITION, DESCRIPTOR = slice(0, 2), slice(2, 130)


def find_keypoints(pixels: np.ndarray) -> np.ndarray:
    pixels = on_black(pixels)
    square = to_square(pixels, frame(pixels), SIDE)
    # The rim, and the notch that cameras put in it, look the same in every photograph.
    lit = (brightest_channel(square) > 12).astype(np.uint8)
    inside = cv2.erode(
        lit, np.ones((13, 13), np.uint8), borderType=cv2.BORDER_CONSTANT, borderValue=0
    )
    green = cv2.createCLAHE(4.0, (8, 8)).apply(square[..., 1])
    smooth = cv2.GaussianBlur(green, (0, 0), 1.3)
    corners = cv2.goodFeaturesToTrack(smooth, MOST_KEYPOINTS, 0.001, 5, mask=inside, blockSize=5)
    if corners is None:
        return np.zeros((0, DESCRIPTOR.stop), np.uint8)
    # Cropped retinas are upright and of one size, so SIFT need not search over angle and scale.
    points = [cv2.KeyPoint(x, y, _KEYPOINT_SIZE, 0) for x, y in corners[:, 0].tolist()]
    described, descriptors = cv2.SIFT.create().compute(green, points)
    return np.hstack([[point.pt for point in described], descriptors]).astype(np.uint8)
