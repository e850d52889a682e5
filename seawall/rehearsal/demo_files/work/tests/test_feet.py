import unittest

from tests.client import get


class FeetTest(unittest.TestCase):
    def test_heights_can_be_shown_in_feet(self):
        self.assertIn("17.4 ft", get("/?unit=ft")[1])

    def test_an_unknown_unit_means_metres(self):
        self.assertIn("5.30 m", get("/?unit=fathoms")[1])
