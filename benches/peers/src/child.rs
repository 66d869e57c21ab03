//! A peer in another process.
//!
//! Both ways, the pipes carry messages: a count of arrays, then each array's length and values.
//! Counts are `u64` and values `f64`, in native byte order. The first message is the input. After
//! it, `[[calls]]` asks for `[[seconds]]`, and `[]` asks for the answer of the last call.
//! `python/peer.py` and `cpp/peer.hpp` are the other end.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::process::{self, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::race::Contender;

const STOPPED: &str = "the peer has stopped";

/// A running peer that holds its input.
pub struct Child {
    process: process::Child,
    requests: BufWriter<ChildStdin>,
    replies: BufReader<ChildStdout>,
}

impl Child {
    /// Starts a command from [`install`](crate::install) and hands it the input.
    pub fn start(mut command: Command, input: &[&[f64]]) -> Result<Self> {
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = process.with_context(|| format!("cannot start {command:?}"))?;
        let mut child = Self {
            requests: BufWriter::new(process.stdin.take().context(STOPPED)?),
            replies: BufReader::new(process.stdout.take().context(STOPPED)?),
            process,
        };
        child.send(input).context(STOPPED)?;
        Ok(child)
    }

    /// The `N` arrays that the last timed call gave.
    pub fn answer<const N: usize>(&mut self) -> Result<[Vec<f64>; N]> {
        self.ask(&[])
    }

    fn ask<const N: usize>(&mut self, request: &[&[f64]]) -> Result<[Vec<f64>; N]> {
        self.send(request).context(STOPPED)?;
        match self.receive().context(STOPPED)?.try_into() {
            Ok(reply) => Ok(reply),
            Err(reply) => bail!("the peer sent {} arrays, not {N}", Vec::len(&reply)),
        }
    }

    fn send(&mut self, arrays: &[&[f64]]) -> io::Result<()> {
        let pipe = &mut self.requests;
        pipe.write_all(&(arrays.len() as u64).to_ne_bytes())?;
        for array in arrays {
            pipe.write_all(&(array.len() as u64).to_ne_bytes())?;
            for value in *array {
                pipe.write_all(&value.to_ne_bytes())?;
            }
        }
        pipe.flush()
    }

    fn receive(&mut self) -> io::Result<Vec<Vec<f64>>> {
        let count = u64::from_ne_bytes(self.word()?);
        let array = |_| {
            let length = u64::from_ne_bytes(self.word()?);
            let values = (0..length).map(|_| self.word().map(f64::from_ne_bytes));
            values.collect()
        };
        (0..count).map(array).collect()
    }

    fn word(&mut self) -> io::Result<[u8; 8]> {
        let mut word = [0; 8];
        self.replies.read_exact(&mut word)?;
        Ok(word)
    }
}

impl Contender for Child {
    fn time(&mut self, calls: u64) -> Result<f64> {
        let [seconds] = self.ask(&[&[calls as f64]])?;
        seconds.first().copied().context("the peer sent no time")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
