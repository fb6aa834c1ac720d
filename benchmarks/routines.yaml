# A call of each routine, and the way to do the same with pandas. `time_calls.py` makes the columns.
StringHandling:
  UPCASE(text): text.str.upper()
  DOWNCASE(text): text.str.lower()
  TRIM(text): text.str.strip()
  FTRIM(text): text.str.lstrip()
  BTRIM(text): text.str.rstrip()
  LTRIM(text, " c"): text.str.lstrip(" c")
  RTRIM(text, " 0"): text.str.rstrip(" 0")
  DQUOTE(text): chr(34) + text + chr(34)
  SQUOTE(text): chr(39) + text + chr(39)
  LEFT(text, 3): text.str[:3]
  RIGHT(text, 3): text.str[-3:]
  SUBSTR(text, 2, 3): text.str[1:4]
  LEN(text): text.str.len()
  INDEX(text, "-"): text.str.find("-")
  COUNT(text, "1"): text.str.count("1")
  CHANGE(text, "[0-9]+", "#"): text.str.replace("[0-9]+", "#", regex=True)
  EREPLACE(text, "([a-z])-", "$1"): text.str.replace("([a-z])-", r"\1", regex=True)
  LPAD(text, 20, "*"): text.str.rjust(20, "*")
  RPAD(text, 20, "*"): text.str.ljust(20, "*")
  IS_ALPHA(text): text.str.isalpha()
  ALPHA(digits): digits.map(list) == digits.map(sorted)
  SPACE(whole % 9): pd.Series([" "] * rows).str.repeat(whole % 9)
  STR("*", whole % 9): pd.Series(["*"] * rows).str.repeat(whole % 9)
TalendString:
  replaceSpecialCharForXML(text): &escape text.str.replace("&", "&amp;").str.replace("<", "&lt;").str.replace(">", "&gt;")
  checkCDATAForXML(text): *escape
  removeAccents(text): text.str.normalize("NFKD").str.encode("ascii", "ignore").str.decode("ascii")
  talendTrim(text, " ", 0): text.str.strip(" ")
  addEscapeChars(text, "!"): text.str.replace(r"([^\w\s])", r"!\1", regex=True)
  unionString("-", whole, "x"): whole.astype(str) + "-x"
  getAsciiRandomString(8): list(map("".join, np.random.choice(list("abcdefgh"), (rows, 8))))
Relational:
  ISNULL(text): text.isna()
  isNull(text): text.isna().astype(int)
  NOT(flag): ~flag
TalendDataGenerator:
  getFirstName(): &draw text[:50].sample(rows, replace=True)
  getLastName(): *draw
  getUsStreet(): *draw
  getUsCity(): *draw
  getUsState(): *draw
  getUsStateId(): *draw
TalendDate:
  getCurrentDate(): pd.Series(pd.Timestamp.now(), day.index)
  getDate("CCYY-MM-DD"): pd.Series(pd.Timestamp.now().strftime("%Y-%m-%d"), day.index)
  getRandomDate("2020-01-01", "2025-01-01"): pd.to_datetime(np.random.randint(0, 10**9, rows), unit="s")
  formatDate("dd/MM/yyyy", day): day.dt.strftime("%d/%m/%Y")
  formatDate(JAVA, moment): moment.dt.strftime(POSIX)
  formatDateLocale("dd MMMM yyyy", moment, "en"): moment.dt.strftime("%d %B %Y")
  formatDateInUTC(JAVA, moment): moment.dt.tz_localize("UTC").dt.strftime(POSIX)
  formatDatetimeoffset(moment): moment.dt.tz_localize("UTC").dt.strftime("%Y-%m-%d %H:%M:%S.000+00:00")
  parseDate(JAVA, stamp): &parse pd.to_datetime(stamp, format=POSIX)
  parseDateLocale(JAVA, stamp, "en"): *parse
  parseDateInUTC(JAVA, stamp): *parse
  isDate(stamp, JAVA): &is_date pd.to_datetime(stamp, format=POSIX, errors="coerce").notna()
  isDateStrict(stamp, JAVA): *is_date
  compareDate(moment, START): np.sign((moment - START).dt.total_seconds())
  addDate(day, 1, "MM"): day + pd.DateOffset(months=1)
  addDate(day, 7, "dd"): day + pd.Timedelta(days=7)
  addDate(moment, 2, "HH"): moment + pd.Timedelta(hours=2)
  diffDate(moment, START, "dd"): &days (moment - START).dt.days
  diffDateIgnoreDST(moment, START, "dd"): *days
  diffDateFloor(day, START, "yyyy"): day.dt.year - START.year
  getPartOfDate("YEAR", moment): moment.dt.year
  getFirstDayOfMonth(day): day.dt.to_period("M").dt.start_time
  getLastDayOfMonth(day): day + pd.offsets.MonthEnd(0)
  setDate(day, 15, "dd"): day + pd.to_timedelta(15 - day.dt.day, unit="D")
Numeric:
  sequence("rows", 1, 1): &count pd.Series(range(1, rows + 1))
  resetSequence("rows", 0): *count
  removeSequence("rows"): *count
  random(1, 100): np.random.randint(1, 101, rows)
  convertString2BigDecimal("9V99", digits): &implied digits.astype(float) / 100
  convertImpliedDecimalFormat("9V99", digits): *implied
Mathematical:
  ABS(real): real.abs()
  NEG(real): -real
  SQRT(real): np.sqrt(real)
  EXP(real): np.exp(real)
  LN(real): np.log(real)
  SIN(real): np.sin(real)
  COS(real): np.cos(real)
  TAN(real): np.tan(real)
  ASIN(real): np.arcsin(real)
  ACOS(real): np.arccos(real)
  ATAN(real): np.arctan(real)
  SINH(real): np.sinh(real)
  COSH(real): np.cosh(real)
  TANH(real): np.tanh(real)
  MOD(whole, 7): whole % 7
  DIV(whole, 7): whole // 7
  SDIV(whole, 7): whole // 7
  BITAND(whole, 7): whole & 7
  BITOR(whole, 7): whole | 7
  BITXOR(whole, 7): whole ^ 7
  BITNOT(whole): ~whole
  INT(digits): digits.astype(int)
  REAL(digits): digits.astype(float)
  NUM(digits): digits.str.isdecimal().astype(int)
  FFIX(real, 2): real.round(2).astype(str)
  FFLT(real): real.round(14).astype(str)
  SADD(digits, "1"): digits.astype(float) + 1
  SMUL(digits, "2"): digits.astype(float) * 2
  SSUB(digits, "1"): (digits.astype(float) - 1).astype(str)
  SCMP(digits, "500000"): np.sign(digits.astype(float) - 500000)
  RND(10): np.random.random(rows) * 10
