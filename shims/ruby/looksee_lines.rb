# Tells which lines of the changed files run. The format is described in src/app/coverage/line-coverage.ts.
# It requires nothing, since a default gem that is loaded before Bundler may be of the wrong version.
module LookseeLines
  FOLDER = ENV.fetch("LOOKSEE_LINES")
  FILES = File.read(File.join(FOLDER, "files.txt"), encoding: "utf-8").split("\n")
  # A line in a hot loop is told again only after this many seconds.
  QUIET_FOR = 0.02

  def self.write(name, text = "")
    File.write(File.join(FOLDER, name), text, mode: "a")
  rescue SystemCallError
    nil
  end

  def self.lines_of(code)
    lines = code.trace_points.select { |_, event| event == :line }.map(&:first)
    code.each_child { |inner| lines.concat(lines_of(inner)) }
    lines
  end

  def self.watch(code, number)
    lines = lines_of(code)
    return if lines.empty?

    write("#{number}.lines", lines.map { |line| "#{line}\n" }.join)
    told = Hash.new(-1)
    TracePoint.new(:line) do |point|
      now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      next if now - told[point.lineno] < QUIET_FOR

      told[point.lineno] = now
      write("#{number}-#{point.lineno}")
    end.enable(target: code)
  end

  TracePoint.new(:script_compiled) do |point|
    code = point.instruction_sequence
    number = !point.eval_script && FILES.index(code.absolute_path)
    watch(code, number) if number
  end.enable
end
