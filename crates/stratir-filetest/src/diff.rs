//! The built-in `diff`.

use crate::{Result, Verdict, excerpt, read};

pub(crate) fn run(arguments: &[String], stdin: &[u8]) -> Result<Verdict> {
    let [left_name, right_name] = arguments else { return Err("`diff` takes two files and no flag".into()) };
    if left_name == right_name {
        return Err("`diff` of a file with itself checks nothing".into());
    }
    let load = |name: &str| if name == "-" { Ok(stdin.to_vec()) } else { read(name) };
    let (left, right) = (load(left_name)?, load(right_name)?);
    if left == right {
        return Ok(Verdict::Pass);
    }
    let line = left.iter().zip(&right).take_while(|(a, b)| a == b).filter(|&(&byte, _)| byte == b'\n').count();
    let [left, right] = [left, right].map(|bytes| excerpt(&String::from_utf8_lossy(&bytes), line));
    Ok(Verdict::Fail(format!("the files differ at line {}\n{left_name}:\n{left}{right_name}:\n{right}", line + 1)))
}
