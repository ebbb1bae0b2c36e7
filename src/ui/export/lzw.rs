//! GIF's LZW compression, fed with runs of one colour.
//!
//! It gives the codes of any greedy encoder. But most of a frame is empty space, and this finds the
//! longest known string of one colour in one step, where the `gif` crate takes one for each pixel.

const MOST_BITS: u32 = 12;
const CODES: usize = 1 << MOST_BITS;

/// Compresses one frame after another.
pub(super) struct Lzw {
    /// Bits in a colour's index.
    depth: u32,
    /// For each code and colour, the code of the string that is longer by that colour, or 0.
    longer: Vec<u16>,
    /// The entries of `longer` that are set: one for each code that has been given out.
    entries: Vec<u32>,
    /// For each colour, the codes of 1, 2, 3… pixels of it.
    runs: Vec<Vec<u16>>,
    out: Vec<u8>,
    /// Bits that do not yet fill a word of `out`, and how many there are.
    pending: (u64, u32),
}

impl Lzw {
    pub fn new(colors: usize) -> Self {
        let depth = colors.next_power_of_two().ilog2().max(2);
        Self {
            depth,
            longer: vec![0; CODES << depth],
            entries: Vec::new(),
            runs: (0..1 << depth).map(|color| vec![color]).collect(),
            out: Vec::new(),
            pending: (0, 0),
        }
    }

    /// A frame's code size and data, from its runs: a colour, and a length of at least 1.
    pub fn compress(&mut self, runs: impl Iterator<Item = (u8, usize)>) -> &[u8] {
        self.out.clear();
        self.out.push(self.depth as u8);
        self.forget();
        self.write(self.clear_code());
        let string = runs.fold(None, |string, (color, length)| {
            Some(match string {
                Some(string) => self.extend(string, color, length),
                None => self.start(color, length),
            })
        });
        if let Some(string) = string {
            self.end(string, 0);
        }
        self.write(self.clear_code() + 1);
        let (bits, count) = std::mem::take(&mut self.pending);
        self.out.extend(&bits.to_le_bytes()[..count.div_ceil(8) as usize]);
        &self.out
    }

    /// Goes on from `string` with a run. Returns the string that is then unfinished.
    #[inline(always)]
    fn extend(&mut self, mut string: u16, color: u8, length: usize) -> u16 {
        for left in (1..=length).rev() {
            match self.longer[self.entry(string, color)] {
                0 => {
                    self.end(string, color);
                    return self.start(color, left);
                }
                longer => string = longer,
            }
        }
        string
    }

    /// As [`Lzw::extend`], from no string.
    #[inline(always)]
    fn start(&mut self, color: u8, mut length: usize) -> u16 {
        loop {
            let known = &self.runs[usize::from(color)];
            if let Some(&string) = known.get(length - 1) {
                return string;
            }
            length -= known.len();
            self.end(known[known.len() - 1], color);
        }
    }

    /// Writes a string, and gives the next code to that string with `color` after it.
    #[inline(always)]
    fn end(&mut self, string: u16, color: u8) {
        self.write(string);
        let (code, entry) = (self.next_code(), self.entry(string, color));
        if usize::from(code) == CODES {
            self.write(self.clear_code());
            return self.forget();
        }
        self.longer[entry] = code;
        self.entries.push(entry as u32);
        let known = &mut self.runs[usize::from(color)];
        if known.last() == Some(&string) {
            known.push(code);
        }
    }

    fn forget(&mut self) {
        self.entries.drain(..).for_each(|entry| self.longer[entry as usize] = 0);
        self.runs.iter_mut().for_each(|known| known.truncate(1));
    }

    #[inline(always)]
    fn write(&mut self, code: u16) {
        let (bits, count) = self.pending;
        let width = (self.next_code() - 1).ilog2() + 1;
        let (bits, count) = (bits | u64::from(code) << count, count + width);
        self.pending = if count < 32 {
            (bits, count)
        } else {
            self.out.extend((bits as u32).to_le_bytes());
            (bits >> 32, count - 32)
        };
    }

    fn entry(&self, string: u16, color: u8) -> usize {
        usize::from(string) << self.depth | usize::from(color)
    }

    /// It follows the colours' codes, and the code that ends a frame follows it.
    fn clear_code(&self) -> u16 {
        1 << self.depth
    }

    fn next_code(&self) -> u16 {
        self.clear_code() + 2 + self.entries.len() as u16
    }
}
