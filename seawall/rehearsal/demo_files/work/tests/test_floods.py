import unittest

from tides.floods import floods


class FloodsTest(unittest.TestCase):
    def test_only_a_tide_above_the_wall_floods(self):
        self.assertEqual(floods(), [{"harbour": "Gullhaven", "time": "17:41"}])
