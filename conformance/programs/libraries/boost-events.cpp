// Boost's sockets, signals and function wrappers. The program is only compiled.
#include <boost/asio.hpp>
#include <boost/bind/bind.hpp>
#include <boost/function.hpp>
#include <boost/make_shared.hpp>
#include <boost/signals2.hpp>

namespace asio = boost::asio;
using asio::ip::tcp;

struct Echo : std::enable_shared_from_this<Echo> {
  tcp::socket socket;
  asio::steady_timer timer;
  std::string line;
  boost::signals2::signal<std::string(std::string)> heard;

  explicit Echo(tcp::socket given) : socket(std::move(given)), timer(socket.get_executor()) {}

  void listen() {
    timer.async_wait([self = shared_from_this()](auto) { self->socket.close(); });
    asio::async_read_until(socket, asio::dynamic_buffer(line), '\n', [self = shared_from_this()](auto error, auto) {
      if (error) return;
      self->line = self->heard(self->line).value_or("");
      asio::async_write(self->socket, asio::buffer(self->line), [self](auto, auto) { self->listen(); });
    });
  }
};

void serve(asio::io_context &context, tcp::acceptor &acceptor, std::string prefix) {
  acceptor.async_accept(asio::make_strand(context), [prefix](auto, tcp::socket socket) {
    auto echo = std::make_shared<Echo>(std::move(socket));
    boost::function<std::string(std::string)> reply = boost::bind<std::string>(std::plus(), prefix, boost::placeholders::_1);
    auto owner = boost::make_shared<std::string>(prefix);
    boost::signals2::scoped_connection link = echo->heard.connect(decltype(echo->heard)::slot_type(reply).track(owner));
    echo->listen();
  });
  context.run();
}
