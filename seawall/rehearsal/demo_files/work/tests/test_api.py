import json
import unittest

from tests.client import get


class ApiTest(unittest.TestCase):
    def test_floods_are_served_as_json(self):
        status, body = get("/api/floods")
        self.assertEqual(status, 200)
        self.assertEqual([flood["time"] for flood in json.loads(body)], ["17:41"])
