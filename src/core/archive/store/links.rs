//! Which orders are one work: those that a chain of parents joins.

use std::collections::{BTreeMap, BTreeSet};

use super::sql::{Connection, params};
use super::{Changes, Deed, StoreReader};
use crate::api;
use crate::error::{Error, Result};

/// A work's orders hide each other's text, so a column that gives all orders one parent must not pass.
const LARGEST_WORK: usize = 200;

fn parent(connection: &Connection, order: &str) -> Result<Option<String>> {
    connection.optional("SELECT parent FROM order_parents WHERE order_id = ?", params![order])
}

/// An order and all that are linked to it.
pub(super) fn work(connection: &Connection, order: &str) -> Result<BTreeSet<String>> {
    let sql = "SELECT parent FROM order_parents WHERE order_id = ?1 UNION SELECT order_id FROM order_parents WHERE parent = ?1";
    let (mut all, mut open) = (BTreeSet::from([order.to_owned()]), vec![order.to_owned()]);
    while let Some(order) = open.pop() {
        let near: Vec<String> = connection.column(sql, params![order])?;
        open.extend(near.into_iter().filter(|other| all.insert(other.clone())));
    }
    Ok(all)
}

impl StoreReader {
    pub fn ties(&self, order: &str) -> Result<api::Order> {
        if order.is_empty() {
            return Ok(api::Order::default());
        }
        let connection = self.connection();
        let sql = "SELECT coalesce((SELECT customer_id FROM orders WHERE order_id = ?1 AND customer_id != ''),
                                   (SELECT max(customer_id) FROM documents WHERE order_id = ?1), '')";
        Ok(api::Order {
            id: order.to_owned(),
            customer_id: connection.value(sql, params![order])?,
            parent_order_id: parent(connection, order)?.unwrap_or_default(),
            linked_order_ids: work(connection, order)?.into_iter().filter(|other| other != order).collect(),
        })
    }
}

impl Changes<'_> {
    /// Gives each order its parent, or with an empty one none. Each work is walked once before, and once after.
    pub fn link_orders(&self, links: &BTreeMap<&str, &str>) -> Result<()> {
        let (connection, mut changed, mut before) = (self.connection, Vec::new(), BTreeSet::new());
        for (&order, &new) in links {
            let new = if new == order { "" } else { new };
            if parent(connection, order)?.unwrap_or_default() != new {
                changed.push((order, new));
                if !before.contains(order) {
                    before.extend(work(connection, order)?);
                }
            }
        }
        for &(order, new) in &changed {
            connection.run("DELETE FROM order_parents WHERE order_id = ?", params![order])?;
            if !new.is_empty() {
                connection.run("INSERT INTO order_parents VALUES (?, ?)", params![order, new])?;
            }
            let detail = if new.is_empty() { "no parent".to_owned() } else { format!("parent {new}") };
            self.note(Deed { order_id: order.to_owned(), detail, ..Deed::new(api::Action::LinkOrder) })?;
        }
        let mut after = BTreeSet::new();
        for (order, new) in changed {
            let own = if after.contains(order) { BTreeSet::new() } else { work(connection, order)? };
            if own.len() > LARGEST_WORK {
                let message = format!(
                    "over {LARGEST_WORK} orders would be one work, and hide each other's text; check the parent"
                );
                return Err(Error::invalid(message).about(format_args!("order {order:?} under {new:?}")));
            }
            after.extend(own);
        }
        before.union(&after).try_for_each(|order| self.outdate_order(order))
    }

    /// Makes one work of two, and keeps every link that they have.
    pub fn join_works(&self, order: &str, other: &str) -> Result<()> {
        if work(self.connection, order)?.contains(other) {
            return Ok(());
        }
        let (mut top, mut seen) = (order.to_owned(), BTreeSet::new());
        while let Some(above) = parent(self.connection, &top)?.filter(|above| seen.insert(above.clone())) {
            top = above;
        }
        self.link_orders(&BTreeMap::from([(top.as_str(), other)]))
    }

    /// False if it had no parent.
    pub(super) fn unlink_order(&self, order: &str) -> Result<bool> {
        if parent(self.connection, order)?.is_none() {
            return Ok(false);
        }
        self.outdate_work(order)?;
        self.connection.run("DELETE FROM order_parents WHERE order_id = ?", params![order]).map(|()| true)
    }
}
