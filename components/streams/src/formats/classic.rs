//! The layout of NetCDF's classic formats CDF-1, CDF-2 and CDF-5, from their format specifications.
//!
//! The library reads zeros past the end of such a file and has no query for its proper length.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

const MAX_NAME: u64 = 256;

/// Sizes and positions in bytes.
pub(crate) struct Layout {
    /// The length of the file, to the end of the last value that the header promises.
    pub length: u64,
    pub records: u64,
    /// The width of the count of records.
    pub count_width: usize,
    pub record_size: u64,
    /// The position of each variable, or of its first record.
    pub begins: HashMap<String, u64>,
    /// The position of the value of each global attribute.
    pub attributes: HashMap<String, u64>,
}

/// `None` if the file has another format. A header that is cut short gives [`io::ErrorKind::UnexpectedEof`].
pub(crate) fn layout(file: &File) -> io::Result<Option<Layout>> {
    let mut bytes = BufReader::new(file);
    let mut magic = [0; 4];
    bytes.read_exact(&mut magic)?;
    let (count_width, offset_width) = match &magic {
        b"CDF\x01" => (4, 4),
        b"CDF\x02" => (4, 8),
        b"CDF\x05" => (8, 8),
        // HDF5 can tell that a file is cut short once its signature is whole.
        b"\x89HDF" => return bytes.read_exact(&mut magic).map(|()| None),
        _ => return Ok(None),
    };
    Header { bytes, position: 4, count_width, offset_width }.layout().map(Some)
}

/// Cuts a classic file to the length that its header gives. The library may leave a small one with a block of zeros more.
pub(crate) fn trim(path: &Path) -> io::Result<()> {
    let file = File::options().read(true).write(true).open(path)?;
    layout(&file)?.map_or(Ok(()), |layout| file.set_len(padded(layout.length)))
}

/// Whether both are classic files with the same variables and the same values in them. Their attributes may differ.
pub(crate) fn have_same_values(paths: [&Path; 2]) -> io::Result<bool> {
    const PIECE: usize = 1 << 18;
    let values = |path| -> io::Result<_> {
        let mut file = File::open(path)?;
        let Some(Layout { length: whole, mut begins, .. }) = layout(&file)? else { return Ok(None) };
        let first = begins.values().copied().min().unwrap_or(whole).min(whole);
        begins.values_mut().for_each(|begin| *begin -= first);
        file.seek(SeekFrom::Start(first))?;
        Ok(Some(((begins, whole - first), file)))
    };
    let (Some((variables, first)), Some((others, second))) = (values(paths[0])?, values(paths[1])?) else {
        return Ok(false);
    };
    let (mut left, mut pieces) = (variables.1, [vec![0; PIECE], vec![0; PIECE]]);
    while variables == others && pieces[0] == pieces[1] && left > 0 {
        let length = left.min(PIECE as u64);
        for (mut file, piece) in [&first, &second].into_iter().zip(&mut pieces) {
            file.read_exact(&mut piece[..length as usize])?;
        }
        left -= length;
    }
    Ok(variables == others && pieces[0] == pieces[1])
}

struct Header<'a> {
    bytes: BufReader<&'a File>,
    position: u64,
    count_width: usize,
    offset_width: usize,
}

struct Variable {
    begin: u64,
    /// The size of the variable, or of one record of it.
    size: u64,
    has_records: bool,
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its header is damaged")
}

fn padded(size: u64) -> u64 {
    size.saturating_add(3) & !3
}

impl Header<'_> {
    fn layout(mut self) -> io::Result<Layout> {
        let records = self.count()?;
        let (_, dimensions) = self.list(Self::count)?;
        let (attributes, places) = self.list(Self::skip_attribute)?;
        let (names, variables) = self.list(|header| header.variable(&dimensions))?;
        let header = self.position;
        let sizes: Vec<u64> = variables.iter().filter(|v| v.has_records).map(|v| v.size).collect();
        // A lone record variable is not padded.
        let record =
            if let [only] = sizes[..] { only } else { sizes.into_iter().map(padded).fold(0, u64::saturating_add) };
        let ends = variables.iter().filter_map(|variable| {
            let earlier_records = if variable.has_records { records.checked_sub(1)? } else { 0 };
            Some(variable.begin.saturating_add(record.saturating_mul(earlier_records)).saturating_add(variable.size))
        });
        Ok(Layout {
            length: ends.fold(header, u64::max),
            records,
            count_width: self.count_width,
            record_size: record,
            begins: names.into_iter().zip(variables.iter().map(|variable| variable.begin)).collect(),
            attributes: attributes.into_iter().zip(places).collect(),
        })
    }

    fn integer(&mut self, width: usize) -> io::Result<u64> {
        let mut value = [0; 8];
        self.read(&mut value[8 - width..])?;
        Ok(u64::from_be_bytes(value))
    }

    fn count(&mut self) -> io::Result<u64> {
        self.integer(self.count_width)
    }

    /// The library takes any name from a header, and then copies it into a buffer of `NC_MAX_NAME` bytes.
    fn name(&mut self) -> io::Result<String> {
        let length = Some(self.count()?).filter(|length| (1..=MAX_NAME).contains(length)).ok_or_else(damaged)?;
        let mut name = [0; MAX_NAME as usize];
        self.read(&mut name[..padded(length) as usize])?;
        str::from_utf8(&name[..length as usize]).map(String::from).map_err(|_| damaged())
    }

    fn read(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        self.bytes.read_exact(bytes)
    }

    /// A tag, a count, and that many items, each of which begins with its name.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<(Vec<String>, Vec<T>)> {
        self.integer(4)?;
        (0..self.count()?).map(|_| Ok((self.name()?, item(self)?))).collect()
    }

    fn value_size(&mut self) -> io::Result<u64> {
        match self.integer(4)? {
            1 | 2 | 7 => Ok(1),
            3 | 8 => Ok(2),
            4 | 5 | 9 => Ok(4),
            6 | 10 | 11 => Ok(8),
            _ => Err(damaged()),
        }
    }

    /// Returns the position of its value.
    fn skip_attribute(&mut self) -> io::Result<u64> {
        let value_size = self.value_size()?;
        let size = padded(self.count()?.saturating_mul(value_size));
        let place = self.position;
        self.bytes.seek_relative(size.try_into().map_err(|_| damaged())?)?;
        self.position = place.saturating_add(size);
        Ok(place)
    }

    /// The record dimension has the length 0.
    fn variable(&mut self, dimensions: &[u64]) -> io::Result<Variable> {
        let (mut values, mut has_records) = (1_u64, false);
        for _ in 0..self.count()? {
            match *dimensions.get(self.count()? as usize).ok_or_else(damaged)? {
                0 => has_records = true,
                length => values = values.saturating_mul(length),
            }
        }
        self.list(Self::skip_attribute)?;
        let size = values.saturating_mul(self.value_size()?);
        // The stored size saturates at 4 GiB in the older formats.
        self.count()?;
        Ok(Variable { begin: self.integer(self.offset_width)?, size, has_records })
    }
}
