import unittest

from tides.units import format_height


class UnitsTest(unittest.TestCase):
    def test_metres_are_the_default(self):
        self.assertEqual(format_height(530), "5.30 m")

    def test_feet_have_one_decimal(self):
        self.assertEqual(format_height(530, "ft"), "17.4 ft")
