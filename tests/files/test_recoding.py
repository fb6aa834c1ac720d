"""tChangeFileEncoding."""

TEXT = "Iași\r\n" * 20_000 + "é\r€"


def test_a_file_is_written_in_another_encoding_or_left_as_it_was(project):
    source, copy = project.file("in.txt"), project.file("new/out.txt")
    project.steps(
        f"""
        - tChangeFileEncoding: {{file: {source}, encoding: utf-8, to: {copy}, to_encoding: iso-8859-16}}
        - tChangeFileEncoding: {{file: {copy}, encoding: iso-8859-16, to_encoding: utf-16}}
        """
    )
    source.write_bytes(TEXT.encode())
    project.run()
    assert copy.read_bytes() == TEXT.encode("utf-16")
    faults = {
        f"{TEXT}\nЖ".encode(): "line 20002, has 'Ж', which iso-8859-16 lacks",
        TEXT.encode() + b"\n\xe9x": "line 20002, is not utf-8 text",
        "a".encode("utf-8-sig"): "set `encoding: utf-8-sig`",
    }
    for content, message in faults.items():
        source.write_bytes(content)
        assert message in project.run(code=1).stderr
    source.unlink()
    assert "does not exist" in project.run(code=1).stderr
    assert (copy.read_bytes(), list(copy.parent.iterdir())) == (TEXT.encode("utf-16"), [copy])
