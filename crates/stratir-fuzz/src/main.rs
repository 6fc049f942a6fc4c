//! Fuzzes one target for some time, and saves the smallest input for each kind of fault.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{fs, thread};

use stratir_fuzz::{Fuzzer, Target, kind};

const USAGE: &str = "usage: stratir-fuzz (text | bytecode | llvm | passes) SECONDS SEED FOLDER CORPUS...
Faults are saved in FOLDER. After a hang or an abort, the input is FOLDER/current.";
const HANG: Duration = Duration::from_secs(20);

static PANIC_PLACE: Mutex<String> = Mutex::new(String::new());

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [name, seconds, seed, folder, corpus @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    let (_, target) = Target::ALL.into_iter().find(|(own, _)| own == name).ok_or(USAGE)?;
    let mut fuzzer = Fuzzer::new(target, seed.parse()?, &corpus.iter().map(PathBuf::from).collect::<Vec<_>>())?;
    let (folder, end) = (Path::new(folder), Instant::now() + Duration::from_secs(seconds.parse()?));
    fs::create_dir_all(folder)?;
    std::panic::set_hook(Box::new(|panic| {
        *PANIC_PLACE.lock().expect("no holder panics") = panic.location().map(ToString::to_string).unwrap_or_default();
    }));
    let (progress, watchdog) = channel();
    thread::spawn(move || {
        if std::iter::repeat_with(|| watchdog.recv_timeout(HANG)).find_map(Result::err)
            == Some(RecvTimeoutError::Timeout)
        {
            eprintln!("an input ran for over {HANG:?}");
            std::process::exit(2);
        }
    });
    let (mut tried, mut faults) = (0u64, HashMap::new());
    while Instant::now() < end {
        let input = fuzzer.next_input();
        fs::write(folder.join("current"), &input)?;
        if let Err(fault) = fuzzer.try_input(&input) {
            let (place, fresh) = (std::mem::take(&mut *PANIC_PLACE.lock()?), faults.len());
            let (number, size) = faults.entry((place.clone(), kind(&fault))).or_insert((fresh, usize::MAX));
            if input.len() < *size {
                *size = input.len();
                fs::write(folder.join(format!("{name}-{number}.input")), &input)?;
                fs::write(folder.join(format!("{name}-{number}.txt")), format!("{fault}\n{place}\n"))?;
            }
        }
        tried += 1;
        progress.send(())?;
    }
    fs::remove_file(folder.join("current"))?;
    let (accepted, errors) = (fuzzer.accepted, fuzzer.error_kinds());
    println!("{name}: {tried} inputs, {accepted} valid, {errors} kinds of error, {} kinds of fault", faults.len());
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
