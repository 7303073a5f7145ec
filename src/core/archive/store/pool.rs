//! Lends out connections, and opens them as they are needed.

use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::sql::Connection;
use crate::error::{Error, Reason, Result};

/// How long a call waits for a connection before it is refused.
pub const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// The connections that a burst needed are closed after this.
const LONGEST_IDLE: Duration = Duration::from_secs(60);

pub struct Pool {
    most: u32,
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    /// The one that came back last is last.
    idle: Vec<(Box<Connection>, Instant)>,
    lent: u32,
}

pub struct Loan {
    pool: Arc<Pool>,
    connection: Option<Box<Connection>>,
}

impl Pool {
    pub fn new(most: u32) -> Arc<Self> {
        Arc::new(Self { most, state: Mutex::default(), freed: Condvar::new() })
    }

    /// Gives a connection that has passed `vet`, and what `vet` said.
    pub fn lend<T>(
        self: &Arc<Self>,
        connect: impl FnOnce() -> Result<Box<Connection>>,
        vet: impl Fn(&Connection) -> Result<T>,
    ) -> Result<(Loan, T)> {
        let mut state = self.state.lock();
        if self.freed.wait_while_for(&mut state, |state| state.lent >= self.most, LONGEST_WAIT).timed_out() {
            let message = "every connection to the store is in use; try again, or raise store.max_connections";
            return Err(Error::new(Reason::StoreUnavailable, message));
        }
        state.lent += 1;
        state.idle.retain(|(_, since)| since.elapsed() < LONGEST_IDLE);
        let mut loan = Loan { pool: Arc::clone(self), connection: state.idle.pop().map(|(connection, _)| connection) };
        drop(state);
        match loan.connection.as_deref().map(&vet) {
            // A restart of the database ends all the idle connections.
            Some(Err(_)) if loan.is_spent() => self.state.lock().idle.clear(),
            Some(verdict) => return Ok((loan, verdict?)),
            None => {}
        }
        let verdict = vet(&**loan.connection.insert(connect()?))?;
        Ok((loan, verdict))
    }
}

impl Deref for Loan {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_deref().expect("the pool gives out no empty loan")
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let connection = self.connection.take().filter(|connection| !connection.is_spent());
        let mut state = self.pool.state.lock();
        state.lent -= 1;
        state.idle.extend(connection.map(|connection| (connection, Instant::now())));
        self.pool.freed.notify_one();
    }
}
