//! Serves the site's own files, to this computer alone.

use std::{fs::File, net::Ipv4Addr, path::Path};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, Server};

pub fn listen(port: u16) -> Result<Server> {
    let refused = |cause| anyhow!("cannot serve on port {port}: {cause}; choose another with --port");
    Server::http((Ipv4Addr::LOCALHOST, port)).map_err(refused)
}

pub fn run(server: &Server, folder: &Path, files: &[String]) -> Result<()> {
    println!("Open http://{}/ and stop with Ctrl-C", server.server_addr());
    let header =
        |name: &str, value: &str| Header::from_bytes(name, value).map_err(|()| anyhow!("bad header {name}"));
    for request in server.incoming_requests() {
        let asked = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let name = files.iter().find(|&name| name == if asked.is_empty() { "index.html" } else { asked });
        let response = match name.and_then(|name| Some((name, File::open(folder.join(name)).ok()?))) {
            Some((name, file)) => Response::from_file(file)
                .with_header(header(
                    "Content-Type",
                    mime_guess::from_path(name).first_or_text_plain().as_ref(),
                )?)
                .with_header(header("Cache-Control", "no-cache")?)
                .boxed(),
            None => Response::from_string("There is no such file.").with_status_code(404).boxed(),
        };
        // A visitor may leave halfway.
        _ = request.respond(response);
    }
    Ok(())
}
