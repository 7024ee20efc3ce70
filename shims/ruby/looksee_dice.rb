# Gives rand, shuffle and sample the same numbers on both sides. The format is described in src/app/dice/protocol.ts.
# It requires nothing, since a default gem that is loaded before Bundler may be of the wrong version.
module LookseeDice
  FOLDER = ENV.fetch("LOOKSEE_DICE", File::NULL)

  def self.generator_for(text)
    Random.new(text.unpack1("H*").to_i(16))
  end

  def self.claim(name)
    seed = File.read(%w[pass start].map { |kind| File.join(FOLDER, kind) }.find { |file| File.exist?(file) }.to_s)
    stem = "#{seed}-#{generator_for(name).bytes(8).unpack1("H*")}"
    count = 0
    count += 1 while File.exist?(File.join(FOLDER, "#{stem}-#{count}"))
    File.write(File.join(FOLDER, "#{stem}-#{count}"), "", mode: File::WRONLY | File::CREAT | File::EXCL)
    generator_for("#{stem}-#{count}")
  rescue SystemCallError
    nil
  end

  # Nil where the dice are real.
  def self.generator
    request = Thread.current.thread_variable_get(:looksee_dice)
    return if !request || request[:seeds_itself]

    request[:generator] ||= (name = request.delete(:name)) && claim(name)
  end

  def self.answering(method, path)
    Thread.current.thread_variable_set(:looksee_dice, method == "GET" ? { name: "GET #{path}" } : nil)
    yield
  ensure
    Thread.current.thread_variable_set(:looksee_dice, nil)
  end

  module Arrays
    %i[shuffle shuffle! sample].each do |name|
      define_method(name) do |*args, **named|
        own = !named.key?(:random) && LookseeDice.generator
        own ? super(*args, random: own, **named) : super(*args, **named)
      end
    end
  end

  module Rand
    def rand(*args)
      real = super
      own = real && LookseeDice.generator
      return real unless own
      return own.rand(args.first) if args.first.is_a?(Range) || (args.first && equal?(Random))

      real.is_a?(Integer) ? own.rand(args.first.to_i.abs) : own.rand
    end

    def srand(*)
      Thread.current.thread_variable_get(:looksee_dice)&.store(:seeds_itself, true)
      super
    end
  end

  # Kernel's own are private, and an object that has a `rand` of its own keeps it.
  module PrivateRand
    Rand.instance_methods.each { |name| private define_method(name, Rand.instance_method(name)) }
  end

  module Puma
    def call(env)
      LookseeDice.answering(env["REQUEST_METHOD"], env["PATH_INFO"]) { super }
    end
  end

  module Webrick
    def service(request, _response)
      LookseeDice.answering(request.request_method, request.path) { super }
    end
  end

  Array.prepend(Arrays)
  Random.singleton_class.prepend(Rand)
  Object.include(PrivateRand)

  SERVERS = { "Puma::Configuration::ConfigMiddleware" => Puma, "WEBrick::HTTPServer" => Webrick }.freeze
  NAME_OF = Module.instance_method(:name)
  TracePoint.new(:end) do |point|
    hook = SERVERS[NAME_OF.bind(point.self).call]
    point.self.prepend(hook) if hook
  end.enable
end
