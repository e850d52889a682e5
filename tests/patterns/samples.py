"""Small codebases, each written in one plain style."""

from seawall.patterns.sources import list_files
from seawall.patterns.survey import survey

PYTHON = '''from .store import save_item

MAX_ITEMS = 10
DEFAULT_NAME = "cart"


class ShoppingCart:
    def add_item(self, name: str) -> None:
        """Put one in.

        Args:
            name: What to add.
        """
        save_item("cart", name)


def count_items(cart: ShoppingCart) -> int:
    """How many there are."""
    if cart:
        return len("items")
    return 0
'''

TYPESCRIPT = """import { loadUser } from '@/lib/load-user'
import { formatName } from './format-name'

const MAX_USERS = 10

export interface UserProfile {
  name: string
}

export function findUser(id: string): UserProfile {
  if (id === 'me') {
    return loadUser('self')
  }
  return { name: formatName(id) }
}
"""

COMPONENT = """export const UserCard = ({ name }: { name: string }) => {
  return <p className="card" id="a" title="b" lang="c" dir="d">{name}</p>
}
"""

JAVASCRIPT = """const express = require("express");
const store = require("../store");

function read_body(request) {
\tif (request) {
\t\treturn store.parse("body");
\t}
}

app.get("/users", (request, response) => {
\tresponse.json(read_body(request));
});

module.exports = { read_body };
"""

GO = """package shop

import (
\t"net/http"

\t"example.com/shop/store"
)

const maxItems = 10

type ShoppingCart struct{}

// ListItems answers with the cart.
func ListItems(w http.ResponseWriter, r *http.Request) {
\tstore.Write(w, countItems())
}

func countItems() int {
\treturn maxItems
}
"""

RUST = """use crate::store::save_item;

const MAX_ITEMS: usize = 10;

pub struct ShoppingCart;

/// How many there are.
pub fn count_items() -> usize {
    save_item();
    MAX_ITEMS
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_them() {
        assert_eq!(super::count_items(), 10);
    }
}
"""


def three(text, path):
    """The same text in three files. `path` has {} for the first word of the name."""
    return {path.format(word): text for word in ("first", "second", "third")}


def patterns_of(repo, files):
    repo.write(files)
    return survey(repo.path, list_files(repo.path))


def known(patterns):
    return {trait: value for trait, value in patterns.traits.items() if value is not None}
