version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (io.ReadCloser).Close, (io.Closer).Close]
    # A folder imports only those before it: domain, eventlog, projections, adapters, cmd, tools.
    depguard:
      rules:
        domain:
          list-mode: strict
          files: ["**/domain/**", "!$test", "!**/domain/internal/vectors/*"]
          allow:
            - bytes
            - cmp
            - crypto/sha256
            - encoding
            - errors
            - fmt
            - html
            - iter
            - maps
            - math$
            - net/url$
            - path
            - reflect
            - regexp
            - slices
            - sort
            - strconv
            - strings
            - time$
            - unicode
            - github.com/oklog/ulid/v2
            - github.com/rivo/uniseg
            - github.com/yuin/goldmark
            - github.com/openclaw-go/openclaw/domain
        vectors:
          list-mode: strict
          files: ["**/domain/internal/vectors/*"]
          allow: [embed$, encoding/json$, slices$, testing$]
        below-eventlog:
          files: ["**/domain/**"]
          deny:
            - { pkg: github.com/openclaw-go/openclaw/eventlog, desc: domain imports no other folder }
        eventlog:
          files: ["**/eventlog/**"]
          deny:
            - { pkg: github.com/openclaw-go/openclaw/domain, desc: the log knows nothing of chat }
        below-projections:
          files: ["**/domain/**", "**/eventlog/**"]
          deny:
            - { pkg: github.com/openclaw-go/openclaw/projections, desc: imports go towards domain }
        below-adapters:
          files: ["**/domain/**", "**/eventlog/**", "**/projections/**"]
          deny:
            - { pkg: github.com/openclaw-go/openclaw/adapters, desc: imports go towards domain }
            - { pkg: github.com/openclaw-go/openclaw/tools, desc: imports go towards domain }
        product:
          files: ["!**/tools/**", "!$test"]
          deny:
            - { pkg: github.com/openclaw-go/openclaw/tools, desc: tools are never linked into the product }
            - { pkg: github.com/openclaw-go/openclaw/domain/internal/vectors, desc: it is for tests }
            - { pkg: text/template, desc: executing a template keeps every exported method in the binary }
            - { pkg: html/template, desc: executing a template keeps every exported method in the binary }
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer|Local|LoadLocation)$
          msg: time reaches domain as an input
        - pattern: ^ulid\.(Make|Now|DefaultEntropy)$
          msg: ids reach domain as inputs
        - pattern: ^(fmt\.(Print|Scan).*|filepath\.(Abs|EvalSymlinks|Glob|Walk.*))$
          msg: domain does no I/O
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^domain/
      - linters: [errcheck]
        source: ^\s*defer .*\.Close\(\)$

formatters:
  enable: [gofmt]
