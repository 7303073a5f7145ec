//! What the order system's export says of each order.

use prost::Message;

use super::sql::{Connection, damaged, params};
use super::{Changes, StoreReader};
use crate::api::Metadata;
use crate::error::Result;

fn facts(connection: &Connection, order: &str) -> Result<Option<Metadata>> {
    let sql = "SELECT facts FROM orders WHERE order_id = ?";
    connection.first(sql, params![order], |row| Metadata::decode(row.bytes(0)?).map_err(damaged))
}

impl StoreReader {
    pub fn order(&self, order: &str) -> Result<Option<Metadata>> {
        facts(self.connection(), order)
    }

    pub fn has_orders(&self) -> Result<bool> {
        self.connection().value("SELECT EXISTS (SELECT 1 FROM orders)", params![])
    }

    pub fn has_documents_of(&self, order: &str) -> Result<bool> {
        self.connection().value("SELECT EXISTS (SELECT 1 FROM documents WHERE order_id = ?)", params![order])
    }
}

impl Changes<'_> {
    pub fn order(&self, order: &str) -> Result<Option<Metadata>> {
        if order.is_empty() { Ok(None) } else { facts(self.connection, order) }
    }

    pub fn save_order(&self, facts: &Metadata) -> Result<()> {
        let sql = "INSERT INTO orders VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT (order_id) DO UPDATE SET customer_id = ?2, author_id = ?3, facts = ?4";
        self.connection.run(sql, params![facts.order_id, facts.customer_id, facts.author_id, facts.encode_to_vec()])
    }

    /// By the export, by their documents and by their jobs.
    pub fn orders_of_customer(&self, customer: &str) -> Result<Vec<String>> {
        let sql = "SELECT order_id FROM orders WHERE customer_id = ?1
                   UNION SELECT order_id FROM documents WHERE customer_id = ?1 AND customer_id != '' AND order_id != ''
                   UNION SELECT order_id FROM jobs WHERE customer_id = ?1 AND order_id != ''";
        self.connection.column(sql, params![customer])
    }

    /// False if the export never named it.
    pub fn forget_order(&self, order: &str) -> Result<bool> {
        let named = self.connection.execute("DELETE FROM orders WHERE order_id = ?", params![order])? > 0;
        Ok(self.unlink_order(order)? || named)
    }

    /// Takes a writer out of every order's facts. False if none named them.
    pub fn forget_author(&self, author: &str) -> Result<bool> {
        let orders: Vec<String> =
            self.connection.column("SELECT order_id FROM orders WHERE author_id = ?", params![author])?;
        for facts in orders.iter().filter_map(|order| self.order(order).transpose()) {
            self.save_order(&Metadata { author_id: String::new(), ..facts? })?;
        }
        Ok(!orders.is_empty())
    }
}
