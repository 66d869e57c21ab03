use std::io::{self, Read};

/// Ends every line with `\n` alone, which is the only ending that `csv` counts lines by.
pub(super) struct UnixLines<R> {
    input: R,
    after_return: bool,
}

impl<R> UnixLines<R> {
    pub(super) fn new(input: R) -> Self {
        Self {
            input,
            after_return: false,
        }
    }
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.input.read(buffer)?;
            let mut kept = read;
            if self.after_return || buffer[..read].contains(&b'\r') {
                kept = 0;
                for index in 0..read {
                    let byte = buffer[index];
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += usize::from(!(self.after_return && byte == b'\n'));
                    self.after_return = byte == b'\r';
                }
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
